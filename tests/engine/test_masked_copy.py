"""The copy of a transcript that an artifact names."""

import json
import re
import resource
import sys
from pathlib import Path

import psutil
import pytest

from orcui.engine import masked_copy
from orcui.model.command import Reset
from orcui.model.secrets import Secrets
from tests.support.trials import give, send

SECRET = "dummy-Key-7f3a9c1e5b"
MB = 1_000_000


@pytest.fixture(params=[1, 2, 7, 1000])
def copied(request, tmp_path, monkeypatch):
    """With chunks so small that they end everywhere."""
    monkeypatch.setattr(masked_copy, "CHUNK_CHARS", request.param)

    def copy(data, *values):
        (tmp_path / "talk").write_bytes(data)
        masked_copy.copy_masked(tmp_path / "talk", tmp_path / "copy", Secrets(values))
        return (tmp_path / "copy").read_text("utf-8")

    return copy


@pytest.mark.parametrize("escapes", [False, True])
@pytest.mark.parametrize("value", [SECRET, 'pa"ss\\wörd\n🙂', "36000000"])
def test_a_value_is_masked_however_json_spells_it(copied, value, escapes):
    def row(text):
        inner = json.dumps({"key": text}, ensure_ascii=escapes and text == value)
        return {"say": f'"\\{text}{text} é', "arguments": inner, "timeout": 36000000, "last": text}

    lines = copied((json.dumps(row(value), ensure_ascii=escapes) + "\n").encode() * 2, value).splitlines()
    assert [json.loads(line) for line in lines] == [row("•••")] * 2


def test_a_value_that_holds_another_is_masked_whole(copied):
    assert copied(f'"{SECRET}-More {SECRET}"'.encode(), SECRET, f"{SECRET}-More") == '"••• •••"'


def test_a_value_is_masked_in_a_torn_row_and_beside_bytes_that_are_not_text(copied):
    data = b'{"a": "\xff%s\xe2\n%s\n{"b": "%s' % ((SECRET.encode(),) * 3)
    assert copied(data, SECRET) == '{"a": "\ufffd•••\ufffd\n•••\n{"b": "•••'


@pytest.mark.tmux
@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it caps and measures another process's memory")
def test_an_agent_with_a_200_mb_transcript_is_read_and_reset_in_100_mb(crew):
    crew.stand_in("w1", env={"API_KEY": SECRET})
    crew.start()
    psutil.Process(crew.engine.pid).rlimit(resource.RLIMIT_DATA, (250 * MB,) * 2)  # which counts unused thread stacks
    assert send(crew, "w1", "Count the apples") == "delivered"
    crew.until(lambda: crew.agent("w1").observed.cursor.live and crew.agent("w1").state == "idle", "its turn ends")
    transcript = Path(crew.agent("w1").observed.session.transcript)
    words = f"{SECRET} 🙂 ".encode().ljust(1000, b"x")
    with transcript.open("ab") as file:
        for rows, kilobytes in ((1, 7_000), (3_000, 1), (1, 100_000), (90_000, 1)):
            file.writelines([b'{"type": "note", "text": "', *[words] * kilobytes, b'"}\n'] * rows)
        file.write(b'{"type": "note", "text": "\xff"}\n')
    crew.box.tmux("resize-window", "-t", crew.agent("w1").pane, "-x", "150")  # which makes the engine look
    crew.until(lambda: crew.agent("w1").observed.cursor.offset > 20 * MB, "it reads into the longest row")

    assert give(crew, Reset("w1")).ok

    peak_kb = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{crew.engine.pid}/status").read_text())[1]
    assert int(peak_kb) * 1024 < 100 * MB
    (artifact,) = crew.paths.artifacts.glob("w1/*.json")
    copy = Path(json.loads(artifact.read_text())["conversation"]).read_bytes()
    assert (copy.count(SECRET.encode()), copy.count("•••".encode())) == (0, 200_000)

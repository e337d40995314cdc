"""What a program written against release 1 reads: JSON, exit statuses, the artifact, prompts and the stream."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.release_1.surface import PROMISED, misfits
from tests.support.crew import Crew
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.tmux
SHAPES = PROMISED["json"]
WORKER = [
    {"run": ["sh", "-c", "echo 'PRICE = 1' > price.py"]},
    {"run": "orcui note 'Prices are in cents'"},
    {"run": "orcui send pm 'Prices are in'"},
    {"run": "orcui send human 'Prices are in'"},
    "[DONE] t1: Added the price.",
]


@pytest.fixture(scope="module")
def crew():
    """One task is done, one is blocked, and the worker of a third has been reset. Every prompt is overridden."""
    box = Sandbox()
    crew = Crew(box)
    try:
        overrides = box.project / ".orcui/prompts"
        overrides.mkdir(parents=True)
        for name, fields in PROMISED["prompts"].items():
            paragraphs = [f"<{name}>", *(f"{field}=${field}" for field in fields)]
            (overrides / f"{name}.md").write_text("\n\n".join(paragraphs))
        (box.project / "screens.jsonl").write_text(json.dumps({"id": "s1", "screen": "", "width": 80, "height": 24}))
        (box.project / "replies.jsonl").write_text(json.dumps({"id": "r1", "text": "I give up on test_total."}))
        box.git("init")
        box.git("add", ".")
        box.git("commit", "-m", "Open the shop")
        (box.root / "bad").mkdir()
        (box.root / "bad/orcui.toml").write_text("no_such_key = 1")
        (box.root / "faulty").mkdir()
        (box.root / "faulty/orcui.toml").write_text("[agents.w1]\ncommand = 'no-such-program'")
        rules = [
            {"match": "id=t1", "turns": [WORKER]},
            {"turns": [{"write": {"tax.py": "TAX = 1"}, "until": "never"}]},
        ]
        crew.stand_in("pm", role="pm")
        crew.stand_in("w1", {"on": rules}, worktree=True)
        crew.start(check="grep PRICE price.py", notify={"desktop": False})
        crew.orcui("goal", "Open the shop")
        crew.receipts = {}
        for words in ("assign Price w1", "assign Tax w1", "task add Ship", "send pm Hello"):
            crew.receipts[words] = json.loads(crew.orcui(*words.split(), "--json").stdout)
        crew.orcui("task", "block", "t3", "There is no van")
        crew.until(lambda: any(crew.paths.worktrees.glob("*/tax.py")), "the second task is begun")
        crew.orcui("reset", "w1")
        crew.until(lambda: any("<brief>" in text for text in crew.prompts("w1")), "the new worker is briefed")
        yield crew
        crew.stop(kill=True)
        assert not crew.faults()
    finally:
        box.close()


def test_each_documented_json_field_keeps_its_type(crew):
    faults = []
    for words, shape in SHAPES["whole"].items():
        faults += misfits(json.loads(crew.orcui(*words.split(), "--json", check=False).stdout), shape, words)
    for words, shape in SHAPES["lines"].items():
        faults += misfits([json.loads(line) for line in crew.orcui(*words.split()).stdout.splitlines()], [shape], words)
    spawned = {"spawn w2": json.loads(crew.orcui("spawn", "w2", "--json").stdout)}
    for words, receipt in (crew.receipts | spawned).items():
        faults += misfits(receipt, SHAPES["receipts"][words], words)
    assert faults == []


def test_exit_statuses_keep_their_meaning(crew):
    statuses = {words: crew.orcui(*shlex.split(words), check=False).returncode for words in PROMISED["exits"]}
    assert statuses == PROMISED["exits"]


def test_the_artifact_keeps_its_keys(crew):
    (path,) = (each["artifact"] for each in crew.status()["agents"] if each["name"] == "w1")
    artifact = json.loads(Path(path).read_text())
    assert misfits(artifact, SHAPES["artifact"]) == []
    assert (artifact["format"], artifact["task"]["id"], artifact["modified_files"]) == (1, "t2", ["tax.py"])


def test_a_projects_own_prompts_are_sent_with_every_field_filled_in(crew):
    def sent():
        roles = [file.read_text() for file in crew.paths.state.glob("*/*/role.md")]
        return "\n".join([*roles, *crew.prompts("pm"), *crew.prompts("w1")])

    expected = {"pm", "worker", "goal", "task", "from-agent", "told-done", "told-blocked", "brief"}
    crew.until(lambda: expected <= set(re.findall(r"<([\w-]+)>", sent())), f"{expected} are sent")
    assert re.findall(r"\$\w+", sent()) == []


def test_the_watch_stream_keeps_its_envelope_and_its_calls(crew):
    argv = [sys.executable, "-P", "-m", "orcui", "watch", "--json"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, cwd=crew.box.project, env=crew.box.env, **pipes) as watch:
        lines = map(json.loads, watch.stdout)

        def following(kind):
            return next(line for line in lines if line["type"] == kind)

        def ask(**question):
            print(json.dumps(question), file=watch.stdin, flush=True)
            return following("answer")

        try:
            first = next(lines)
            assert (first["type"], misfits(first, SHAPES["stream"]["snapshot"])) == ("snapshot", [])
            for number, call in enumerate(PROMISED["calls"], 1):
                pane = {"pane": crew.agent("w1").pane} if "pane" in call else {}
                question = {"id": number, "project": first["project"], "call": call | pane}
                answer = ask(**question, have="")
                assert (answer["id"], misfits(answer, SHAPES["stream"]["answer"])) == (number, []), call
            assert "result" not in ask(**question, have=answer["digest"])
            refusal = ask(id=1, call="nonsense")
            assert (refusal["id"], misfits(refusal, SHAPES["stream"]["error"])) == (0, [])
            patch = next(line for line in lines if line["type"] == "patch" and "set" in line)
            assert misfits(patch, SHAPES["stream"]["patch"]) == []
            assert all(isinstance(path, list) for path, _ in patch["set"])
        finally:
            watch.kill()


def test_the_watch_stream_reports_a_store_that_it_cannot_read(sandbox):
    sandbox.orcui("task", "add", "Price")
    (store,) = sandbox.home.rglob("orcui.db")
    store.write_text("This is no database. " * 100)
    argv = [sys.executable, "-P", "-m", "orcui", "watch", "--json", "--project", sandbox.project]
    with subprocess.Popen(argv, env=sandbox.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as watch:
        line = watch.stdout.readline()
        watch.kill()
    fault = json.loads(line)
    assert (fault["type"], misfits(fault, SHAPES["stream"]["fault"])) == ("fault", [])

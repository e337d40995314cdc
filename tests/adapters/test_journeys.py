"""Replaying what scripts/journey.py recorded of each version, and what `explain --bundle` wrote for a bug report."""

import json

import pytest

from orcui.adapters import adapter_for, tried
from orcui.model.observation import Heard, Turn
from tests.support import journey_records
from tests.support.replay import replay_screen
from tests.support.sandbox import REPO

RECORDINGS = journey_records.recordings()


def test_each_version_that_passed_has_its_recording_and_its_row_in_the_manual():
    assert set(RECORDINGS) == {(kind, version) for kind in tried.results() for version in tried.working(kind)}
    assert journey_records.table(tried.results()) in journey_records.MANUAL.read_text()


@pytest.mark.parametrize(("kind", "version"), RECORDINGS)
def test_each_screen_is_read_as_the_script_had_left_it(kind, version):
    screens = [row for row in RECORDINGS[kind, version] if "screen" in row]
    assert {row["expect"]["state"] for row in screens} == {"idle", "busy", "waiting", "error", "limited"}
    for row in screens:
        reading = replay_screen(row)
        if reading.state in ("idle", "waiting"):
            assert reading.accepts_text == (reading.state == "idle"), row["id"]


@pytest.mark.parametrize(("kind", "version"), [each for each in RECORDINGS if adapter_for(each[0]).traits.resumes])
def test_a_transcript_gives_its_tasks_its_reports_and_its_lost_login(kind, version):
    rows = [row["row"] for row in RECORDINGS[kind, version] if row.get("transcript") == 0]
    memo = {}
    entries = [entry for row in rows for entry in adapter_for(kind).read_transcript([row], memo)]
    heard = " ".join(entry.text for entry in entries if isinstance(entry, Heard))
    turns = [entry for entry in entries if isinstance(entry, Turn)]
    said = [reply for turn in turns for reply in (turn.reply, *turn.earlier)]
    assert all(f"[TASK] t{number}:" in heard for number in (1, 2, 3, 4))
    assert {"It rounds now.", "[DONE] t2: Mended", "[DONE] t3: Mended"} <= set(said)
    faults = [turn.fault for turn in turns if turn.end == "failed"]
    assert faults[:1] == ["login"] or (kind, version) == ("codex", "0.142.5")  # which shows errors only on its screen


def test_each_reported_screen_is_read_right():
    files = (REPO / "tests/samples/reports").glob("*.jsonl")
    assert [replay_screen(json.loads(file.read_text())) for file in files]

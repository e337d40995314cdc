"""A command that the source prints has a case in this folder, or names the test that runs it."""

import shlex
from importlib import import_module
from pathlib import Path

import pytest
import typer

from orcui.cli.parser import build
from tests.remedies.printed import COVERED, attention_kinds, in_source
from tests.rules.table import Table
from tests.support.sandbox import REPO

# These change nothing, and work in any state.
LOOKS = {"orcui status": "ann", "orcui status --json": "ann", "orcui log": "t1 added", "orcui task list": "t1"}
LOOKS |= {"orcui task show {}": "Fix the cart"}
# Programs, which take no argument from the text that names them.
PROGRAMS = {
    "orcui": "ui/test_in_a_terminal.py::test_a_first_start_shows_the_commands_and_asks_once",
    "orcui run": "cli/test_supervising.py::test_quitting_stops_no_agent_and_a_pause_outlives_the_engine",
    "orcui run --detach": "cli/test_supervising.py::test_detach_reload_and_down",
    "orcui demo --headless": "cli/test_supervising.py::test_the_headless_demo_tells_its_story",
    "orcui doctor": "cli/test_doctor.py::test_a_healthy_setup_passes",
    "orcui init": "cli/test_init.py::test_a_team_has_a_pm_and_two_workers",
    "orcui watch": "client/test_watch.py::test_outside_a_project_it_shows_those_that_run",
}
_DOWN = "cli/test_supervising.py::test_detach_reload_and_down"
_SOCKET = "cli/test_roster.py::test_a_new_socket_is_said_to_wait_and_then_applies"
ELSEWHERE = {
    "model/state.socket_note: orcui down": _SOCKET,
    "host/engine_lock: orcui down": "cli/test_engine_trouble.py::test_a_suspended_engine_is_seen_and_down_works",
    "cli/init: orcui reload": _DOWN,
    "cli/startup.run_detached: orcui down": _DOWN,
    "host/engine_lock.sole_engine: orcui down": _DOWN,
    "cli/overview._status_lines: orcui adopt PANE --name NAME": "hazards/test_adopted.py::test_a_pane_is_adopted",
    "ui/dispatcher._attach: orcui attach NAME": "remedies/test_attention_remedies.py::test_what_needs_a_look",
    "cli/verify._commits: git fetch --deepen=1": "cli/test_verify.py::test_bad_usage_names_its_cause",
    "git/team_branch._require_names: git branch -m {} {}": "git/test_team_branch.py::test_a_branch_in_the_way",
    "git/team_merge._lacks: orcui task keep {}": "verify/test_merging.py::test_a_kept_task_that_needs",
    "git/team_merge._lacks: orcui merge": "verify/test_merging.py::test_a_kept_task_that_needs",
    "git/team_branch.clash_notice: git commit --allow-empty": "git/test_team_branch.py::test_a_conflict_leaves",
}


def test_each_printed_command_and_each_kind_of_attention_has_a_case():
    for file in Path(__file__).parent.glob("test_*_remedies.py"):
        import_module(f"tests.remedies.{file.stem}")
    printed, cases = in_source() | attention_kinds(), COVERED | ELSEWHERE.keys()
    missing = [each for each in printed - cases if each.partition(": ")[2] not in LOOKS | PROGRAMS]
    assert not missing, "Run each in a test, and mark that with @covers:\n" + "\n".join(sorted(missing))
    assert not cases - printed, "These are no longer printed"


def test_the_tests_that_are_named_exist():
    for name in {*PROGRAMS.values(), *ELSEWHERE.values()}:
        file, _, test = name.partition("::")
        assert f"def {test}" in (REPO / "tests" / file).read_text(), name


def test_each_printed_command_parses():
    for line in {each.partition(": ")[2] for each in in_source()}:
        program, *words = shlex.split(line.replace("{}", "t1"))
        command = typer.main.get_command(build(next(iter(words), None))) if program == "orcui" else None
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        if command:
            command.make_context(line, words)


@pytest.mark.parametrize("by", [None, "ann"])
def test_anyone_can_look(prompt, by):
    table = Table()
    table.assign()
    for line, shown in LOOKS.items():
        assert shown in prompt.run(table, line.replace("{}", "t1"), by)

"""Learning what a CLI supports from its help, and what is made of its version."""

import os
from threading import Event

import pytest

from orcui.adapters import adapter_for, tried
from orcui.adapters.base import Plan
from orcui.adapters.support import Support
from orcui.cli.doctor.versions import cli_version
from orcui.model.errors import OrcuiError
from orcui.model.settings import AgentSpec

RESULTS = {
    "2.0.77": {"task": False, "limit": False},
    "2.1.9": {"task": True, "limit": True},
    "2.1.100": {"task": True, "limit": False},
    "2.1.358": {"task": True, "limit": True},
}


@pytest.fixture(autouse=True)
def _known_results(monkeypatch):
    monkeypatch.setattr(tried, "results", lambda: {"claude": RESULTS})


def install(box, name, help="", version="0.150.0"):
    """A program that notes each call, and fails at all but those two questions."""
    program = box.root / name
    cases = f"*--help) echo '{help}';; --version) echo '{name} {version}';; *) exit 2"
    program.write_text(f'#!/bin/sh\necho "$*" >> {box.root}/calls\ncase "$*" in {cases};; esac\n')
    program.chmod(0o755)
    return str(program)


def calls(box):
    return (box.root / "calls").read_text().splitlines() if (box.root / "calls").exists() else []


def learned(box, spec, **options):
    return adapter_for(spec.kind).support(spec, box.project, box.env, Event(), **options)


def launched(box, spec, support):
    places = (box.project, box.root / "w1", box.root / "state", box.root / "a", box.root / "o")
    return adapter_for(spec.kind).launch(Plan("w1", spec, "Role.", *places, box.env, support=support)).argv


def test_a_binary_is_asked_once_and_again_when_it_has_been_replaced(inside):
    spec = AgentSpec(kind="codex", command=[install(inside, "codex", "-h, --help  --prompt[-file] <X>")])
    assert learned(inside, spec) == learned(inside, spec) == Support("0.150.0", ("--help", "--prompt", "--prompt-file"))
    assert calls(inside) == ["--help", "--version"]

    before = os.stat(spec.command[0])
    install(inside, "codex", "--help --no-daemon", "0.177.3")
    os.utime(spec.command[0], ns=(before.st_atime_ns, before.st_mtime_ns))  # as npm leaves it
    assert learned(inside, spec) == Support("0.177.3", ("--help", "--no-daemon"))
    learned(inside, spec, review=True)
    assert calls(inside)[2:] == ["--help", "--version", "exec --help", "--version"]


def test_a_wrapper_is_never_run_and_an_answer_that_is_no_help_is_not_kept(inside):
    assert learned(inside, AgentSpec(kind="codex", command=[install(inside, "my-agent", "--help")])) == Support()
    assert not calls(inside)
    spec = AgentSpec(kind="codex", command=[install(inside, "codex", "Sign in first")])
    assert learned(inside, spec) == learned(inside, spec) == Support()
    assert calls(inside) == ["--help", "--help"]


@pytest.mark.parametrize(
    ("options", "args", "given"),
    [(("--no-daemon",), [], True), (None, [], True), ((), [], False), ((), ["--no-daemon"], True)],
)
def test_an_option_that_the_help_lacks_is_left_out_unless_it_is_the_users(inside, options, args, given):
    argv = launched(inside, AgentSpec(kind="codex", args=args), Support("0.150.0", options))
    assert ("--no-daemon" in argv) == given


def test_codex_is_started_without_its_update_check_and_its_menu_near_a_limit(inside):
    argv = launched(inside, AgentSpec(kind="codex"), Support())
    assert {"check_for_update_on_startup=false", "notice.hide_rate_limit_model_nudge=true"} <= {*argv}


def test_a_version_that_is_too_old_is_refused_by_name_and_a_newer_one_may_hide_an_option(inside):
    options = ("--settings", "--session-id")
    with pytest.raises(OrcuiError, match=r"claude 2\.0\.5 is too old: it has no --append-system-prompt-file"):
        launched(inside, AgentSpec(), Support("2.0.5", options))
    for version in ("2.1.0", "3.0.0"):
        argv = launched(inside, AgentSpec(), Support(version, options))
        assert any(word.startswith("--append-system-prompt-file=") for word in argv)


def test_a_reviewer_that_lacks_an_option_that_keeps_it_from_writing_is_refused(tmp_path):
    claude, spec = adapter_for("claude"), AgentSpec()
    argv = claude.reviewer(spec, tmp_path).argv

    def fitted(missing):
        return claude.fit_review(argv, spec, Support("2.1.9", tuple({*Support(options=()).lacking(argv)} - {missing})))

    assert fitted("--no-session-persistence") == [word for word in argv if word != "--no-session-persistence"]
    with pytest.raises(OrcuiError, match="has no --safe-mode"):
        fitted("--safe-mode")


@pytest.mark.parametrize(
    ("version", "level", "words"),
    [
        ("1.0.128", "fault", "is too old"),
        ("2.0.77", "fault", "is too old"),
        ("2.1.0", "warning", "is untried, and older"),
        ("2.1.9", "ok", "was tried"),
        ("2.1.10", "ok", "is untried; these passed: 2.1.9, 2.1.358"),
        ("2.1.100", "warning", "failed at: limit"),
        ("10.0.0", "ok", "is untried"),
        ("nightly", "ok", "is untried"),
    ],
)
def test_the_doctor_tells_tried_from_untried_from_too_old(inside, version, level, words):
    found = cli_version(install(inside, "claude", version=version), os.defpath)
    assert found.level == level and words in found.text
    assert ("2.1.358" in found.remedy) == (level != "ok")

import json
import signal
import subprocess
import sys

import pytest

from tests.cli.shell import refusal
from tests.support.fake_secrets import TOKEN
from tests.support.repository import write
from tests.support.sandbox import until

CHECK = "sh check.sh"
STUB = {"refund.py": "def refund():\n    raise NotImplementedError\n"}
slow = pytest.mark.slow


def commit(box, files, cwd=None, message="Work"):
    write(cwd or box.project, files)
    box.git("add", "-A", cwd=cwd)
    box.git("commit", "-qm", message, "--allow-empty", cwd=cwd)
    return box.git("rev-parse", "HEAD", cwd=cwd)


@pytest.fixture
def box(sandbox):
    sandbox.git("init", "-q")
    commit(sandbox, {"check.sh": "grep -q 'RATE = [0-9]' src/cart.py\n", "src/cart.py": "RATE = 0\n"})
    return sandbox


def verify(box, *args, **options):
    done = box.orcui("verify", "--json", *args, check=False, **options)
    assert "Traceback" not in done.stderr
    assert done.stdout, done.stderr
    receipt = json.loads(done.stdout)
    assert done.returncode == (0 if receipt["lands"] else 1)
    return receipt


def repository_state(box):
    refs = [box.git(*words.split()) for words in ("for-each-ref", "worktree list", "rev-parse HEAD")]
    files = {path: path.read_bytes() for path in box.project.rglob("*") if path.is_file()}
    return refs, {path: data for path, data in files.items() if "objects" not in path.parts}


def reviewing(box, script, when="doubt"):
    command = json.dumps(["sh", "-c", f"cat >> {box.root}/heard; echo >> {box.root}/calls; {script}"])
    (box.project / "orcui.toml").write_text(f'check = "{CHECK}"\n[review]\nwhen = "{when}"\ncommand = {command}\n')


def test_it_judges_the_commit_and_leaves_the_users_checkout_as_it_was(box):
    tip = commit(box, {"src/cart.py": "RATE = 1\n"})
    write(box.project, {"src/cart.py": "half done", "new.py": ""})
    box.git("add", "new.py")
    before = repository_state(box)

    done = box.orcui("verify", "--check", CHECK, cwd=box.project / "src")

    first, named, check, *_, last = done.stdout.splitlines()
    assert (first, last) == ("passed: the check is green", "It would land.")
    assert tip[:8] in named
    assert f"`{CHECK}` passed in a clean checkout" in check
    assert f"Running {CHECK}" in done.stderr
    assert repository_state(box) == before


def test_a_refused_commit_is_never_run_and_its_secret_is_not_printed(box):
    commit(box, {"src/cart.py": f"RATE = 1  # {TOKEN}\n"})
    done = box.orcui("verify", "--check", f"touch {box.root}/ran", check=False)
    assert (done.returncode, (box.root / "ran").exists()) == (1, False)
    assert "secret in src/cart.py:1" in done.stdout
    assert TOKEN not in done.stdout + done.stderr


@slow
def test_a_red_commit_does_not_land_however_green_the_users_folder_is(box):
    red = commit(box, {"src/cart.py": "RATE = None\n"})
    commit(box, {"src/cart.py": "RATE = 2\n"})
    receipt = verify(box, "HEAD~", "--check", CHECK)
    assert (receipt["result"], receipt["commit"], receipt["check"]["outcome"]) == ("failed", red, "failed")


@slow
def test_a_root_commit_a_merge_and_an_empty_commit_each_have_a_result(box):
    receipt = verify(box, "--check", CHECK)
    assert (receipt["result"], receipt["files"]) == ("passed", ["check.sh", "src/cart.py"])
    assert verify(box, "--check", "false")["result"] == "failed"
    box.git("checkout", "-qb", "side")
    commit(box, {"src/cart.py": "RATE = 1\n"})
    box.git("checkout", "-q", "main")
    commit(box, {"README.md": "Shop\n"})
    box.git("merge", "-q", "--no-edit", "side")
    receipt = verify(box)
    assert (receipt["result"], receipt["files"], receipt["check"]) == ("unchecked", ["src/cart.py"], None)
    assert verify(box, "--base", "HEAD~2")["files"] == ["README.md", "src/cart.py"]
    commit(box, {})
    assert verify(box)["result"] == "unchanged"


@slow
def test_in_a_linked_worktrees_hook_it_judges_that_head_and_its_check_cannot_reach_that_index(box):
    linked, hook = box.root / "linked", box.project / ".git/hooks/post-commit"
    box.git("worktree", "add", "-q", linked)
    check = f"{CHECK} && test -z $GIT_DIR$GIT_INDEX_FILE"
    hook.write_text(f"#!/bin/sh\n{sys.executable} -P -m orcui verify --json --check '{check}' > {box.root}/receipt\n")
    hook.chmod(0o755)
    tip = commit(box, {"src/cart.py": "RATE = 1\n"}, cwd=linked)
    receipt = json.loads((box.root / "receipt").read_text())
    assert (receipt["commit"], receipt["result"]) == (tip, "passed")
    assert box.git("status", "--porcelain", cwd=linked) == box.git("status", "--porcelain") == ""


@slow
@pytest.mark.parametrize(
    ("files", "script", "result", "calls"),
    [
        (STUB, "echo APPROVE", "passed", 1),
        (STUB, "echo CHANGES: write it", "doubted", 1),
        (STUB, "echo Looks fine", "doubted", 2),
        ({}, "exit 1", "passed", 2),
        ({}, "echo NEEDS HUMAN", "failed", 1),
    ],
)
def test_the_reviewer_decides_and_with_no_verdict_only_a_doubt_holds_work_back(box, files, script, result, calls):
    commit(box, {"src/cart.py": "RATE = 1\n", **files}, message="Raise the rate")
    reviewing(box, script, "always")
    assert verify(box, "--task", "-", stdin="Add refunds")["result"] == result
    assert (box.root / "calls").read_text() == "\n" * calls
    assert all(text in (box.root / "heard").read_text() for text in ("Add refunds", "Raise the rate", "+RATE = 1"))


@slow
@pytest.mark.parametrize(("option", "checked"), [("--no-review", True), ("--inspect-only", False)])
def test_a_doubt_stands_when_no_reviewer_is_to_be_asked(box, option, checked):
    commit(box, STUB)
    reviewing(box, "echo APPROVE")
    receipt = verify(box, option)
    assert (receipt["result"], bool(receipt["check"]), (box.root / "calls").exists()) == ("doubted", checked, False)


@slow
def test_bad_usage_names_its_cause(box):
    for name in ("nowhere", "", "HEAD:check.sh", "^HEAD", "HEAD..HEAD", "--all", "1" * 40):
        assert "names no commit" in refusal(box, 2, "verify", f"--base={name}")
    assert "--check is empty" in refusal(box, 2, "verify", "--check", " ")
    assert "not in a git repository" in refusal(box, 2, "verify", cwd=box.home)
    commit(box, {"a.txt": "a"})
    shallow = box.root / "shallow"
    box.git("clone", "-q", "--depth=1", box.project.as_uri(), shallow)
    assert "git fetch --deepen=1" in refusal(box, 2, "verify", cwd=shallow)
    box.git("fetch", "-q", "--deepen=1", cwd=shallow)
    assert verify(box, "--check", CHECK, cwd=shallow)["files"] == ["a.txt"]


@slow
@pytest.mark.parametrize("step", ["check", "review"])
def test_ctrl_c_ends_what_it_started_and_the_next_run_works(box, step):
    commit(box, {"src/cart.py": "RATE = 1\n"})
    reviewing(box, "sleep 600", "always")
    argv = [sys.executable, "-P", "-m", "orcui", "verify", *(["--check", "sleep 600"] if step == "check" else [])]
    options = {"stderr": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(argv, cwd=box.project, env=box.env, text=True, **options) as child:
        until(lambda: [each for each in box.processes() if each.info["cmdline"] == ["sleep", "600"]])
        child.send_signal(signal.SIGINT)
        assert "Traceback" not in child.communicate()[1]
    assert child.returncode == 130
    until(lambda: not box.processes())
    assert verify(box, "--no-review")["result"] == "passed"


@slow
@pytest.mark.tmux
def test_it_runs_beside_an_engine_and_tells_it_nothing(box, crew):
    commit(box, {"src/cart.py": "RATE = 1\n"})
    crew.start(check=CHECK)
    assert verify(box)["result"] == "passed"
    assert (crew.status()["engine"]["running"], crew.state.tasks) == (True, {})

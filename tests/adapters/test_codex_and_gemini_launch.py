import fcntl
import json
import subprocess
import time
import tomllib

import pytest

from orcui.adapters import adapter_for
from orcui.adapters.base import Plan
from orcui.adapters.owners import claim, peers
from orcui.model.errors import OrcuiError
from orcui.model.settings import AgentSpec

THREAD = "01a2ad83-41b6-79b3-9520-8bdf1dc54c49"


def launch(kind, root, *args, role="ROLE", **plan):
    places = (root / "shop", root / "w1", root, root / "artifacts", root / "bin/orcui")
    env = {"HOME": str(root), "PATH": "/usr/bin"}
    return adapter_for(kind).launch(Plan("w1", AgentSpec(args=list(args)), role, *places, env, **plan))


def overrides(argv):
    return tomllib.loads("\n".join(argv[at + 1] for at, word in enumerate(argv) if word == "-c"))


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("kind", "command", "expected"),
    [
        ("codex", "node /opt/bin/codex.js -m exec", True),
        ("codex", "/opt/codex-aarch64-apple-darwin resume --last", True),
        ("codex", "codex -m o3 exec fix", False),
        ("codex", "codex app-server --listen unix://", False),
        ("codex", "vim codex", False),
        ("gemini", "node --max-old-space-size=4096 /opt/bin/gemini --yolo", True),
        ("gemini", "gemini -p fix", False),
        ("gemini", "gemini mcp list", False),
        ("gemini", "node /srv/gemini/server.js", False),
    ],
)
def test_only_an_interactive_session_is_recognised(kind, command, expected):
    assert adapter_for(kind).recognises(command.split(), AgentSpec()) == expected


@pytest.mark.parametrize(
    ("kind", "command", "expected"),
    [
        ("codex", "node /bin/codex -m o3 deploy", "node /bin/codex -m o3"),
        ("codex", "codex resume --last -s read-only -i a.png", "codex -s read-only"),
        ("gemini", "node /bin/gemini -i deploy --yolo -r latest", "node /bin/gemini --yolo"),
        ("gemini", "gemini -m pro deploy", "gemini -m pro"),
    ],
)
def test_a_restart_keeps_the_options_and_replays_no_prompt(kind, command, expected):
    assert adapter_for(kind).restart_command(command.split()) == expected.split()


def test_codex_gets_any_role_as_text_after_the_users_own_instructions(tmp_path):
    write(tmp_path / ".codex/config.toml", 'developer_instructions = "Use tabs."')
    role = 'A "quote", a \\, \x7f, 🙂\nand model = 1'
    argv = launch("codex", tmp_path, role=role).argv
    assert overrides(argv)["developer_instructions"] == f"Use tabs.\n\n{role}"
    assert overrides(argv)["sandbox_workspace_write"] == {"writable_roots": [str(tmp_path / "store")]}
    assert "--no-daemon" in argv


@pytest.mark.parametrize(("model", "effort"), [("gpt-6.3-astra", "max"), ("gpt-5.5", "xhigh"), ("o3", "high")])
def test_codex_is_asked_for_the_most_reasoning_that_its_model_has(tmp_path, model, effort):
    assert overrides(launch("codex", tmp_path, "-m", model, deep=True).argv)["model_reasoning_effort"] == effort


def test_codex_resumes_a_saved_thread_and_forks_one_that_the_shared_server_holds(tmp_path):
    assert THREAD not in launch("codex", tmp_path, resume=THREAD).argv
    write(tmp_path / f".codex/sessions/2026/12/25/rollout-2026-12-25T10-00-00-{THREAD}.jsonl")
    argv = launch("codex", tmp_path, "deploy", resume=THREAD).argv
    assert argv[-2:] == ["resume", THREAD]
    assert "deploy" not in argv
    with write(tmp_path / f".codex/thread-writer-locks/{THREAD}.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert launch("codex", tmp_path, resume=THREAD).argv[-2:] == ["fork", THREAD]


def test_gemini_is_not_told_to_trust_the_project_and_writes_only_in_its_own_folder(tmp_path):
    write(tmp_path / ".gemini/trustedFolders.json", '{"/srv/else": "DO_NOT_TRUST"} // theirs')
    launched = launch("gemini", tmp_path)
    assert json.loads(launched.files[tmp_path / "w1/trustedFolders.json"]) == {
        "/srv/else": "DO_NOT_TRUST",
        str(tmp_path / "w1/role"): "TRUST_FOLDER",
        str(tmp_path / "artifacts"): "TRUST_FOLDER",
    }
    assert all(path.is_relative_to(tmp_path / "w1") for path in launched.files)
    assert "--skip-trust" not in launched.argv


def test_gemini_starts_afresh_if_nothing_was_said_in_the_conversation(tmp_path):
    launched = launch("gemini", tmp_path, "--skip-trust", resume=THREAD)
    assert launched.conversation != THREAD
    assert launched.argv[-1] == f"--session-id={launched.conversation}"


@pytest.mark.parametrize("kind", ["codex", "gemini"])
def test_a_reviewer_keeps_the_workers_model_and_none_of_its_permissions(kind, tmp_path):
    spec = AgentSpec(args=["--yolo", "-m", "own", "deploy"], env={"HOME": str(tmp_path), "CODEX_HOME": str(tmp_path)})
    argv = adapter_for(kind).reviewer(spec, tmp_path).argv
    assert {"--yolo", "deploy", "own"} & set(argv) == {"own"}


@pytest.mark.parametrize("kind", ["codex", "gemini"])
@pytest.mark.parametrize(("output", "cause"), [("", "printed nothing"), ("command not found\n", "command not found")])
def test_a_review_that_is_no_review_names_the_cause(kind, output, cause):
    with pytest.raises(OrcuiError, match=cause):
        adapter_for(kind).read_review(output)


@pytest.mark.parametrize(("kind", "shown"), [("codex", "[orcui m1] Go and this"), ("gemini", "mine[orcui m1] Go")])
def test_a_draft_with_any_of_the_humans_words_is_not_ours(kind, shown):
    owns = adapter_for(kind).owns
    assert owns("[orcui m1] Go", "[orcui m1] Go")
    assert not any(owns(draft, "[orcui m1] Go") for draft in (shown, "Go", ""))


def test_a_conversation_is_claimed_only_by_a_process_that_was_starting_alone():
    assert claim({1: 0, 2: 5}, {"a": 2, "b": 7}, within_s=15) == {1: "a", 2: "b"}
    assert claim({1: 0, 2: 1}, {"a": 2, "b": 3}, within_s=15) == {}
    assert claim({1: 0}, {"a": 60}, within_s=15) == {}


def test_a_process_is_not_dated_before_the_conversation_of_one_that_it_replaced(tmp_path):
    before = time.time()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tmp_path) as process:
        process.stdin.write(b"up\n")
        process.stdin.flush()
        process.stdout.readline()
        (peer,) = peers(process.pid, tmp_path, lambda argv: argv == ["cat"])
    assert before - 0.05 < peer.started < time.time()  # the kernel counts in hundredths of a second

"""`watch --json` and its reader, with a pipe in place of ssh. tests/real/test_ssh.py has the real one."""

import copy
import io
import json
import subprocess
import sys
from contextlib import ExitStack, closing

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orcui.client.projects import WatchedProject, labelled, running_projects
from orcui.client.report import build_report
from orcui.client.ssh import link, wire
from orcui.client.ssh.link import Link, ssh_command
from orcui.client.ssh.remote import RemoteReader
from orcui.client.ssh.stream import Stream
from orcui.client.summary import NOTICE
from orcui.client.timeline import Stretch
from orcui.host.engine_lock import sole_engine
from orcui.host.paths import locate, paths_for
from orcui.model.checks import CheckRun
from orcui.model.effect import Survey
from orcui.model.errors import OrcuiError, UsageError
from orcui.model.event import Event, Tally
from orcui.model.job import Job
from orcui.model.observation import Found
from orcui.model.phase import Assigned
from orcui.model.profile import Profile
from orcui.model.receipt import Receipt
from orcui.model.task import Task
from orcui.store.store import Store
from tests.client.stores import save, team_of
from tests.support.sandbox import until

WATCH = [sys.executable, "-P", "-m", "orcui", "watch"]


@pytest.fixture
def shop(project):
    task = Task("t1", "Fix totals", receipt=Receipt(run=CheckRun("pytest", "failed", excerpt="PRIVATE failure")))
    state = team_of("pm", "w1", tasks=[task])
    state.agents["w1"].conversation.last_reply = "PRIVATE reply"
    state.jobs["j1"] = Job("j1", Survey("/srv"))
    events = [Event(5, "rung", "rule", "PRIVATE words", "w1", "t1", "r1", {"screen": "PRIVATE screen"})]
    save(locate(), state, events, [Tally(n, "w1", "tokens:input", 10) for n in range(50)])
    return state


@pytest.fixture
def connect(monkeypatch):
    monkeypatch.setattr(link, "FIRST_RETRY_S", 0.05)
    with ExitStack() as stack:

        def start(*command):
            made = Link("far", command)
            made.open()
            stack.callback(made.close)
            assert made.tried.wait(60)
            return RemoteReader(made)

        yield start


def fault(reader):
    try:
        reader.snapshot()
    except OrcuiError as error:
        return str(error)


def first_line(*args, **options):
    pipe = subprocess.PIPE
    with subprocess.Popen([*WATCH, *args], stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, **options) as child:
        line = child.stdout.readline()
        child.kill()
        return line.decode() or child.stderr.read().decode()


def test_a_far_project_reads_as_a_near_one_and_follows_changes(shop, connect):
    far = connect("sh", "-c", 'echo "Welcome {you}"; exec "$@"', "-", *WATCH, "--json")
    with closing(WatchedProject(locate())) as near:
        assert far.snapshot().state == near.snapshot().state
        assert far.events(ref="r1") == far.events(ref="r1") == near.events()
        assert far.check_output("t1") == "PRIVATE failure"
        assert build_report(far, 10).agents == build_report(near, 10).agents
        for refused in (lambda: far.diff("t9"), lambda: far.output("%0")):
            with pytest.raises(OrcuiError, match=r"far: .*(no task 't9'|holds no agent)"):
                refused()
        del shop.agents["pm"]
        shop.tasks["t1"].phase = Assigned(worker="w1")
        save(locate(), shop)
        until(lambda: far.snapshot().state == near.snapshot().state)


def test_a_far_agents_role_file_and_journal_are_read_but_not_by_a_summary(shop, inside, connect):
    (inside.project / "w1.md").write_text("Use tabs.")
    shop.agents["w1"].spec.role_context = "w1.md"
    shop.agents["w1"].conversation.write_note("Mind the cents", 5)
    save(locate(), shop)
    profile = connect(*WATCH, "--json").profile("w1")
    assert (profile.role_file, profile.role_text, profile.notes[0].text) == ("w1.md", "Use tabs.", "Mind the cents")
    assert connect(*WATCH, "--json", "--summary").profile("w1") == Profile(role_text=NOTICE)


def test_a_far_end_that_dies_or_hangs_is_stale_and_then_comes_back(shop, inside, connect, monkeypatch):
    far = connect(*WATCH, "--json")
    (first,) = inside.processes()
    first.suspend()
    with monkeypatch.context() as patch:
        patch.setattr(link, "STALE_S", 0)
        assert fault(far) == "far: it has stopped answering"
    first.kill()
    until(lambda: "Reconnecting" in (fault(far) or ""))
    until(lambda: not fault(far))
    assert far.check_output("t1") == "PRIVATE failure"


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (["sh", "-c", "echo 'Permission denied (publickey).' >&2"], "Permission denied"),
        (["/no/such/ssh"], "cannot run /no/such/ssh"),
        (["echo", '{"type":"snapshot","project":"a","version":99,"projects":[],"snapshot":{}}'], "same version"),
        (["echo", '{"type":"patch","project":"a"}'], "same version"),
    ],
)
def test_a_host_that_cannot_be_watched_says_why(connect, command, why):
    assert why in fault(connect(*command))


def test_a_call_that_an_older_host_lacks_says_so_at_once(shop, connect):
    class Newer(msgspec.Struct, tag="newer", frozen=True):
        pass

    with pytest.raises(OrcuiError, match="far: its orcui is too old"):
        connect(*WATCH, "--json")._ask(Newer(), str)


def test_what_has_not_changed_is_not_sent_again(shop):
    out = io.BytesIO()
    with closing(WatchedProject(locate())) as reader:
        stream = Stream({"shop": reader}, out)
        stream.publish()
        stream.publish()
        question = {"id": 1, "project": "shop", "call": {"type": "check_output", "task": "t1"}}
        stream.answer(json.dumps(question).encode())
        digest = json.loads(out.getvalue().splitlines()[-1])["digest"]
        stream.answer(json.dumps({**question, "have": digest}).encode())
    whole, patch, answer, again = map(json.loads, out.getvalue().splitlines())
    assert list(whole["snapshot"]["state"]["agents"]) == ["pm", "w1"]
    assert [path for path, _ in patch["set"]] == [["time"]]
    assert answer["result"] == "PRIVATE failure" and "result" not in again


@pytest.mark.parametrize(
    "line",
    [
        b"kill w1",
        b"\xff",
        b'{"id":1,"project":"shop","call":{"type":"submit"}}',
        b'{"id":1,"project":"other","call":{"type":"events"}}',
        b'{"id":1,"project":"shop","call":{"type":"events","after":99999999999999999999999}}',
    ],
)
def test_a_bad_question_gets_an_error(shop, line):
    out = io.BytesIO()
    with closing(WatchedProject(locate())) as reader:
        stream = Stream({"shop": reader}, out)
        stream.publish()
        stream.answer(line)
    assert json.loads(out.getvalue().splitlines()[-1])["error"]


leaves = st.none() | st.integers(0, 2) | st.lists(st.integers(0, 2), max_size=2)
keys = st.sampled_from("abc")
trees = st.dictionaries(keys, st.recursive(leaves, lambda inner: st.dictionaries(keys, inner), max_leaves=5))


@given(trees, trees)
def test_a_patch_turns_the_old_snapshot_into_the_new(old, new):
    mirror = copy.deepcopy(old)
    wire.apply(msgspec.json.decode(msgspec.json.encode(wire.difference("p", old, new)), type=wire.Line), mirror)
    assert mirror == new


def test_a_stalled_viewer_holds_nothing_of_the_store(shop):
    shop.tasks["t1"].detail = "x" * 1_000_000
    save(locate(), shop)
    with subprocess.Popen([*WATCH, "--json"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as stalled:
        stalled.stdout.read(1)
        shop.tasks["t1"].detail = ""
        save(locate(), shop)
        with closing(Store(locate().database, write=True)) as store:
            assert store._rows("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]
        stalled.stdout.close()
        assert stalled.wait(60) == 0


def test_the_watch_loads_no_code_that_can_act(shop, inside):
    log = inside.root / "imports"
    with log.open("w") as err:
        command = [sys.executable, "-X", "importtime", *WATCH[1:], "--json"]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=err) as child:
            assert json.loads(child.stdout.readline())["type"] == "snapshot"
            child.kill()
    assert "orcui.client.ssh.stream" in log.read_text()
    for name in ("orcui.engine", "orcui.commands", "commander"):
        assert name not in log.read_text()


def test_outside_a_project_it_shows_those_that_run(inside):
    roots = [inside.root / name for name in ("a/shop", "b/shop", "blog", "stopped")]
    with ExitStack() as engines:
        for root in roots:
            save(paths_for(root), team_of("w1"))
        assert "No project is running" in first_line("--json", cwd=inside.home)
        for root in roots[:3]:
            engines.enter_context(sole_engine(paths_for(root), 0))
        assert set(labelled(running_projects())) == {str(roots[0]), str(roots[1]), "blog"}
        assert len(json.loads(first_line("--json", cwd=inside.home))["projects"]) == 3


def test_a_watcher_is_not_shown_the_users_unsupervised_agents(shop):
    shop.meta.socket, shop.meta.found = "unused", [Found("%7", "claude", "mine", "/diary", 1, "idle")]
    save(locate(), shop)
    with closing(WatchedProject(locate())) as reader:
        assert reader.snapshot().state.meta.found == []
        with pytest.raises(OrcuiError, match="holds no agent"):
            reader.output("%7")


def test_a_forced_command_gives_the_stream_but_never_more_than_it_allows(shop, inside):
    other = paths_for(inside.root / "other")
    save(other, team_of("hidden"))

    def ask(command):
        env = {**inside.env, "SSH_ORIGINAL_COMMAND": command}
        return first_line("--summary", "--project", inside.project, env=env, cwd=inside.home)

    with sole_engine(other, 0):
        line = ask(wire.WatchRequest(folder="../shop").command)
        assert "Fix totals" in line and "PRIVATE" not in line
        assert "shows no running project" in ask(wire.WatchRequest(folder=str(other.root)).command)


@pytest.mark.parametrize(
    "command",
    ["", "sh", "orcui kill w1", "orcui watch --json; id", "orcui watch --json --host a", "orcui watch --json '"],
)
def test_any_other_original_command_is_no_request(command):
    assert wire.read_request(command) is None


@pytest.mark.parametrize(
    ("target", "host", "folder"),
    [
        ("box", "box", None),
        ("me@box.lan:/srv/my shop; $(id)", "me@box.lan", "/srv/my shop; $(id)"),
        ("box:~/shop", "box", "./shop"),
        ("me@[::1]:shop", "me@::1", "shop"),
    ],
)
def test_a_host_and_folder_reach_ssh_as_text(target, host, folder):
    *options, dashes, named, command = ssh_command(target, summary=True)
    assert (dashes, named, wire.read_request(command)) == ("--", host, wire.WatchRequest(True, folder))
    assert "BatchMode=yes" in options


@pytest.mark.parametrize("target", ["", "-oProxyCommand=id", "two words", ":/srv"])
def test_what_is_no_host_is_refused(target):
    with pytest.raises(UsageError, match="HOST:DIR"):
        ssh_command(target, summary=False)


def test_a_far_host_gives_the_timelines_lanes_already_joined(connect, project):
    save(locate(), team_of("w1"), tallies=[Tally(60 * n, "w1", "time:busy:working", 60) for n in range(1, 100)])
    assert connect(*WATCH, "--json", "--summary").lanes(0) == {"w1": [Stretch(0, 5940, "working")]}

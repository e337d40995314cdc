import msgspec
import pytest
from msgspec.structs import replace

from orcui.model import command, effect
from tests.rules.table import HOUR, PAIR, SOLO, TEAM, Table, config


def test_spawn_permanent_writes_the_definition_to_the_roster():
    table = Table({"ann": {"args": ["--model", "x"]}})
    table.must(command.Spawn("db", role="backend", permanent="roles/db.md"))
    (saved,) = table.ran(effect.SaveRoster)
    wanted = {"role": "backend", "role_context": "roles/db.md", "permanent": True, "like": "ann"}
    assert saved.name == "db" and wanted.items() <= saved.table.items()
    table.wait(HOUR)
    assert table.agent("db").state == "idle"


def test_a_roster_that_cannot_be_written_goes_to_attention():
    table = Table({})
    table.answers[effect.SaveRoster] = lambda it: effect.Failed("The disk is full.")
    table.must(command.Spawn("db", permanent="roles/db.md"))
    assert table.attention == ["fault:roster"]


def test_a_forced_kill_is_logged_with_actor_and_reason_and_stays_down_until_spawn():
    table = Table(SOLO)
    table.must(command.Kill("ann", force=True, reason="too costly"))
    assert ("human", "force-killed by human: too costly") in [(event.actor, event.text) for event in table.events]
    table.add()
    table.must(command.Configure(config(SOLO), start=True))
    table.wait(48 * HOUR)
    assert (table.agent("ann").state, table.agent("ann").permanent) == ("stopped", True)
    table.must(command.Spawn("ann"))
    assert table.status() == "in_progress"


def test_a_demoted_worker_finishes_its_tasks_before_it_goes():
    table = Table()
    table.assign()
    table.assign("Queued")
    assert table.must(command.Demote()).text == "Now ephemeral: ann, bob."
    assert table.ran(effect.SaveRoster) == [effect.SaveRoster(name, {"permanent": False}) for name in PAIR]
    for _ in range(2):
        table.wait(5)
        table.must(command.WriteNote("Learned a lot"), by="ann")
        table.finishes("ann")
    table.wait(2)
    assert (table.status("t1"), table.status("t2"), table.agent("ann").state) == ("done", "done", "stopped")
    assert table.agent("pm").permanent


def test_a_demoted_worker_is_started_for_a_task_and_stays_ephemeral():
    table = Table({"ann": {"permanent": False}}, workers={"overflow": 0})
    assert table.ran(effect.Start) == []
    table.add()
    assert (table.status(), table.agent("ann").ephemeral) == ("in_progress", True)


def test_a_reload_applies_a_new_definition_at_the_next_start():
    table = Table(SOLO)
    table.must(command.Configure(config({"ann": {"kind": "codex"}})))
    assert (table.agent("ann").spec.kind, len(table.ran(effect.Start))) == ("claude", 1)
    table.must(command.Reset("ann"))
    assert table.ran(effect.Start)[-1].target.spec.kind == "codex"


def test_an_agent_taken_out_of_the_config_is_forgotten_unless_it_still_runs():
    table = Table({**TEAM, "cy": {}})
    table.assign(name="cy")
    table.must(command.Kill("bob", force=True))
    table.automatic = False
    table.crash("cy")
    table.automatic = True
    reply = table.must(command.Configure(config({"pm": {"role": "pm"}}), start=True))
    assert (list(table.state.agents), table.status()) == (["pm", "ann"], "pending")
    assert "orcui kill ann --force" in reply.text
    assert [it.target.name for it in table.ran(effect.Stop)] == ["bob"]


def test_a_refused_reload_changes_nothing():
    table = Table({"pm": {"role": "pm"}})
    table.adopt("mine")
    table.must(command.Kill("pm", force=True))
    before = msgspec.json.encode(table.state)
    assert "adopted" in table.do(command.Configure(config({"lead": {"role": "pm"}, "mine": {}}))).text
    assert msgspec.json.encode(table.state) == before


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (command.Kill("ann"), "`orcui reset ann` gives it a fresh start; `orcui kill ann --force`"),
        (command.Kill("bob", force=True), "already stopped"),
        (command.Spawn("ann"), "already running"),
        (command.Spawn("bob", role="tester"), "already defined"),
        (command.Spawn("lead", role="pm"), "already has a PM"),
        (command.Spawn("lead", role="pm", team="web", task="Work"), "takes no task"),
        (command.Spawn("a;b"), "cannot name an agent"),
        (command.Spawn("human"), "cannot name an agent"),
        (command.Spawn("new", kind="generic"), "needs a `command`"),
        (command.Spawn("new", task="t9"), "no task 't9'"),
        (command.Reset("bob"), "orcui spawn bob"),
        (command.Send("bob", "Hello"), "orcui spawn bob"),
        (command.Compact("ann"), "nothing to compact"),
        (command.Demote("pm"), "not a permanent worker"),
        (command.Release("ann"), "orcui started ann"),
        (command.Answer("ann", "1"), "shows no dialog"),
        (command.Pause("nobody"), "no agent named"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else type(value).__name__,
)
def test_a_refusal_names_its_cause_and_changes_nothing(given, cause):
    table = Table()
    table.must(command.Kill("bob", force=True))
    before = msgspec.json.encode(table.state)
    reply = table.do(given)
    assert (reply.ok, msgspec.json.encode(table.state)) == (False, before)
    assert cause in reply.text


def test_spawn_with_a_task_answers_only_once_the_worker_has_it():
    table = Table({})
    table.hold(effect.Deliver)
    assert not table.do(command.Spawn("temp", task="Fix the cart")).final
    table.release(effect.Deliver)
    assert (table.replies[table.last_request].final, table.status()) == (True, "in_progress")


def test_promote_undoes_a_demotion_and_starts_a_worker_that_had_ended():
    table = Table(SOLO)
    table.must(command.Demote("ann"))
    table.wait(HOUR)
    assert table.agent("ann").state == "stopped"
    table.must(command.Promote("ann"))
    table.wait(HOUR)
    assert (table.agent("ann").state, table.agent("ann").permanent) == ("idle", True)
    assert "already permanent" in table.do(command.Promote("ann")).text


def test_promote_saves_an_ephemeral_worker_with_nothing_of_its_launch():
    secret = {"env": {"KEY": "hunter2"}, "args": ["--api-key", "hunter2"]}
    table = Table({"bob": {}, "ann": {"role": "backend", **secret}})
    table.must(command.Spawn(name := "temp", role="backend"))
    table.must(command.Promote(name))
    (saved,) = table.ran(effect.SaveRoster)
    assert (saved.table["like"], saved.table["permanent"], "hunter2" in str(saved)) == ("ann", True, False)
    table.must(command.Reset(name))
    assert table.agent(name).spec.env == secret["env"]


def test_a_removed_worker_gives_up_its_queue_its_worktree_and_its_name():
    table = Table(TEAM)
    table.must(command.Spawn("db", worktree=True, permanent="db.md"))
    table.assign(name="db")
    table.must(command.Kill("db", force=True))
    table.must(command.Remove("db"))
    assert ("db" in table.state.agents, table.status(), table.attention) == (False, "pending", [])
    assert (table.ran(effect.DropWorktree), table.ran(effect.SaveRoster)[-1].table) == (
        [effect.DropWorktree("/trees/db")],
        None,
    )
    table.must(command.Spawn("db", role="tester"))


def test_a_worker_whose_model_has_left_the_config_goes_on_as_it_was_started():
    table = Table({"ann": {"env": {"PROXY": "on"}}})
    table.must(command.Spawn("db", permanent="db.md"))
    table.must(command.Configure(replace(config({"db": {}}), rostered=["db"], unmatched=["db"])))
    table.must(command.Reset("db"))
    assert table.ran(effect.Start)[-1].target.spec.env == {"PROXY": "on"}

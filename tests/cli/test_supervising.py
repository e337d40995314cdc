import psutil
import pytest

from tests.cli.shell import facts, lines, refusal
from tests.support.sandbox import until
from tests.support.trials import is_alive

pytestmark = [pytest.mark.tmux, pytest.mark.slow]


def agents(crew):
    return {each["name"]: each for each in crew.status()["agents"]}


def test_detach_reload_and_down(crew):
    crew.stand_in("ann", role_context="roles/gone.md")
    crew.save(check="true")
    assert "roles/gone.md" in crew.orcui("run", "--detach").stderr
    assert crew.status()["engine"]["running"]
    assert "already" in refusal(crew, 1, "run", "--detach")
    crew.until_state("ann", "idle")

    crew.stand_in("bob")
    crew.save(check="false")
    crew.orcui("pause")
    assert (crew.state.settings.check, list(crew.state.agents)) == ("true", ["ann"])
    crew.orcui("resume")
    crew.orcui("reload")
    crew.until_state("bob", "idle")
    (crew.box.project / "orcui.toml").write_text("chek = 'true'\n")
    assert "chek" in refusal(crew, 2, "reload")
    assert (crew.state.settings.check, crew.agent("ann").generation) == ("false", 1)

    pids = [crew.state.pulse.pid, *(each["pid"] for each in agents(crew).values())]
    crew.orcui("down")
    status = crew.status()
    assert (status["engine"]["running"], {(a["state"], a["pid"]) for a in status["agents"]}) == (
        False,
        {("stopped", None)},
    )
    until(lambda: not any(map(is_alive, pids)), "the engine and the agents end")


def test_quitting_stops_no_agent_and_a_pause_outlives_the_engine(crew):
    crew.stand_in("ann")
    crew.start()
    pid = crew.agent("ann").process.pid
    crew.orcui("pause")
    crew.stop()
    assert (crew.engine.returncode, is_alive(pid)) == (0, True)
    crew.start()
    assert (crew.status()["engine"]["paused"], crew.agent("ann").process.pid) == (True, pid)


def test_a_dry_run_starts_nobody_and_the_next_run_does(crew):
    crew.stand_in("ann")
    crew.start("--dry-run", ready=False)
    crew.until(lambda: crew.events("dry-run"), "it says what it would do")
    assert "would start it" in crew.orcui("log").stdout
    assert (crew.status()["engine"]["dry_run"], crew.recorded("ann", "launches")) == (True, [])
    crew.stop()
    crew.start()
    assert crew.status()["engine"]["dry_run"] is False


def test_spawn_permanent_and_demote_hold_across_a_restart_and_the_loss_of_the_state(crew):
    (crew.box.project / "db.md").write_text("You own the schema.")
    crew.stand_in("ann")
    crew.start()
    config = (crew.box.project / "orcui.toml").read_text()
    crew.orcui("spawn", "db", "--role", "backend", "--permanent", "db.md")
    crew.orcui("demote", "ann")
    crew.orcui("down")
    crew.engine.wait(30)
    assert (crew.box.project / "orcui.toml").read_text() == config
    crew.paths.state.rename(crew.box.root / "lost")

    crew.start(ready=False)
    crew.until_state("db", "idle")
    ann, db = agents(crew).values()
    assert (ann["permanent"], ann["state"]) == (False, "stopped")
    assert (db["permanent"], db["role"], db["role_context"]) == (True, "backend", "db.md")
    assert "db" in crew.orcui("demote", "--all").stdout
    crew.orcui("reload")
    assert not facts(crew, "status")["agents"][1]["permanent"]
    crew.orcui("kill", "db")


def test_the_headless_demo_tells_its_story_and_leaves_nothing_behind(sandbox):
    (scratch := sandbox.root / "tmp").mkdir()
    sandbox.env["TMPDIR"] = str(scratch)
    before = set(sandbox.root.rglob("*"))
    events = lines(sandbox, "demo", "--headless", "--json")

    def story(agent, *kinds):
        return [each["kind"] for each in events if each["agent"] == agent and each["kind"] in kinds]

    assert story("pm", "strike", "replace")[:4] == ["strike"] * 3 + ["replace"]  # a slow successor may be reminded
    assert story("perm-backend", "rung", "done", "reset") == ["rung", "rung", "done", "reset", "done"]
    checks = [each["text"] for each in events if each["kind"] == "check" and each["task"] == "t1"]
    receipts = [each["evidence"]["result"] for each in events if each["kind"] == "done"]
    assert checks == ["failed: 0/1", "passed: 1/1"]
    assert [receipt.partition(":")[0] for receipt in receipts] == ["proven"] * 3
    assert story("perm-frontend", "rung", "blocked", "parked") == ["rung"] * 5 + ["blocked", "parked"]
    assert story("standby", "failover", "rung", "done") == ["failover", "done"]
    assert set(sandbox.root.rglob("*")) == before
    everyone = psutil.process_iter(["environ"])
    assert [each for each in everyone if str(scratch) in (each.info["environ"] or {}).get("HOME", "")] == []

import shlex

import pytest

from orcui.model import command, effect
from tests.rules.table import DIALOG, HOUR, MINUTE, TEAM, Table


def idle_team(agents=TEAM, **settings):
    table = Table(agents, **settings)
    table.add()
    return table


def strikes(table):
    return [text.split("] ", 1)[1][:8] for text in table.told("pm") if "] Strike" in text]


@pytest.mark.parametrize(
    ("settings", "deadlines"),
    [
        ({}, (180, 360, 600)),
        ({"profile": "research"}, (600, 1200, 1800)),
        ({"profile": "research", "first": 300}, (300, 1200, 1800)),
    ],
)
def test_each_strike_falls_on_its_second(settings, deadlines):
    table = idle_team(strikes=settings)
    for level, due in enumerate(deadlines):
        table.wait(due - 1 - table.state.pulse.clock)
        assert len(strikes(table)) == level
        assert table.agent("pm").generation == 1
        table.wait(1)
        assert strikes(table)[level:] == [f"Strike {level + 1}"]
    assert table.agent("pm").generation == 2


def test_strike_1_is_gentle_and_counts_the_idle():
    table = idle_team()
    table.wait(3 * MINUTE)
    assert "2 workers have been idle" in table.last("pm")
    assert "say that you are planning" in table.last("pm")
    assert "replaced" not in table.last("pm")


def test_strike_2_names_the_plan_the_idle_the_tasks_and_the_deadline():
    table = Table({**TEAM, "bob": {"role": "backend"}}, plan="plan.md")
    table.add("Fix the API", role="backend")
    table.add("Fix the cart")
    table.add("Ship it", after=("t1",))
    table.wait(6 * MINUTE)
    for part in (
        "your job",
        "plan.md",
        "Idle: ann, bob",
        "t1: Fix the API",
        "assign t1 bob\norcui assign t2 ann",
        "4m",
    ):
        assert part in table.last("pm")
    assert "Ship it" not in table.last("pm")


def test_with_only_a_goal_strike_2_still_gives_a_command_that_runs():
    table = Table()
    table.must(command.SetGoal("Ship $HOME's cart"))
    table.wait(6 * MINUTE)
    _, _, text, name = shlex.split(next(line for line in table.last("pm").splitlines() if line.startswith("orcui ")))
    assert "Ship $HOME's cart" in text
    table.assign(text, name, by="pm")
    assert table.team.strikes.level == 0


def test_the_successor_is_briefed_once_in_a_fresh_conversation_and_has_no_strikes():
    table = idle_team(plan="plan.md")
    table.must(command.SetGoal("Ship the cart"))
    table.wait(10 * MINUTE, step=30)
    *_, notice, brief = table.told("pm")
    assert "Strike 3" in notice
    for part in (
        "left the team idle",
        "ann (worker): idle",
        "Ship the cart",
        "plan.md",
        "assign t1 ann",
        "same deadline",
    ):
        assert part in brief
    steps = [it for it in table.effects if isinstance(it, effect.WriteArtifact | effect.Stop | effect.Start)][-3:]
    assert [type(it) for it in steps] == [effect.WriteArtifact, effect.Stop, effect.Start]
    assert not steps[1].close and not steps[2].resume
    assert (table.team.strikes.level, table.team.strikes.elapsed) == (0, 0)


@pytest.mark.parametrize(
    "delegation", [command.Assign("t1", "ann"), command.Assign("t1"), command.Send("ann", "Fix it")]
)
def test_real_delegation_clears_the_strikes(delegation):
    table = idle_team()
    table.wait(6 * MINUTE)
    table.answers[effect.FindActivity] = lambda it: True
    table.must(delegation, by="pm")
    table.wait(20 * MINUTE)
    if not table.agent("ann").task:
        table.says("ann", "It is fixed.")
    assert strikes(table) == ["Strike 1", "Strike 2"]
    assert table.team.strikes.level == 0
    assert len(table.logged("cleared")) == 1


@pytest.mark.parametrize("busywork", [command.AddTask("More"), command.WriteNote("Hm"), command.Assign("t2", "ann")])
def test_work_that_sets_nobody_going_clears_nothing(busywork):
    table = idle_team()
    table.add("Ship it", after=("t1",))
    table.wait(3 * MINUTE)
    table.must(busywork, by="pm")
    table.wait(3 * MINUTE)
    assert strikes(table) == ["Strike 1", "Strike 2"]


@pytest.mark.parametrize("words", ["Assigning t1 to ann.", "I'm planning the next steps."])
def test_words_alone_buy_one_extension(words):
    table = idle_team()
    table.habits["pm"] = words
    table.wait(9 * MINUTE - 30, step=30)
    assert strikes(table) == ["Strike 1"]
    table.wait(4 * MINUTE + 30, step=30)
    assert table.agent("pm").generation == 2
    assert [mark.kind for mark in table.team.marks][:4] == ["strike 1", "extended", "strike 2", "replaced"]


@pytest.mark.parametrize("minimal", [".", "ok", "Acknowledged.", "received", "[5+ minutes.]"])
def test_two_minimal_replies_bring_strike_2_forward_but_not_inside_the_cooldown(minimal):
    table = idle_team()
    table.wait(3 * MINUTE)
    table.says("pm", minimal)
    table.says("pm", minimal)
    table.wait(57)
    assert strikes(table) == ["Strike 1"]
    table.wait(1)
    assert strikes(table) == ["Strike 1", "Strike 2"]


def test_one_minimal_reply_changes_nothing():
    table = idle_team()
    table.habits["pm"] = "ok"
    table.wait(6 * MINUTE - 1, step=10)
    assert strikes(table) == ["Strike 1"]


def test_the_grace_counts_from_when_the_model_had_strike_2():
    table = idle_team(strikes={"hand_out": False})
    table.wait(3 * MINUTE)
    table.show("pm", "busy", accepts_text=False)
    table.wait(HOUR)
    assert strikes(table) == ["Strike 1"]
    table.show("pm", "idle")
    table.wait(4 * MINUTE - 1)
    assert (strikes(table), table.agent("pm").generation) == (["Strike 1", "Strike 2"], 1)
    table.wait(1)
    assert table.agent("pm").generation == 2


def test_a_pm_that_delegates_while_its_artifact_is_written_is_spared():
    table = idle_team()
    table.hold(effect.WriteArtifact)
    table.wait(10 * MINUTE, step=30)
    table.assign("t1", by="pm")
    table.release(effect.WriteArtifact)
    assert (table.agent("pm").generation, table.ran(effect.Stop)) == (1, [])


def test_a_pm_that_is_spared_is_not_called_replaced_and_its_team_is_not_paused_for_it():
    table = idle_team()
    table.hold(effect.WriteArtifact)
    table.wait(10 * MINUTE - 30, step=30)
    table.team.strikes.chatted = True
    table.wait(30)
    table.show("pm", "idle", draft="Wait")
    table.release(effect.WriteArtifact)
    table.wait(MINUTE)
    assert table.logged("replace") and table.logged("dropped")
    assert not table.team.spun and "replaced" not in [each.kind for each in table.team.marks]
    assert not [each for each in table.logged("notify") if "Replaced" in each.text]


def showing(name, state, **fields):
    return lambda table: table.show(name, state, **fields)


def giving(given, by=None):
    return lambda table: table.must(given, by)


def going_blind(blind):
    return lambda table: (setattr(table, "blind", blind), table.tick())


PM_IS_BACK = showing("pm", "idle")
STAND_STILLS = {
    "a dialog": (showing("pm", "waiting", **DIALOG), PM_IS_BACK),
    "a limit": (showing("pm", "limited"), PM_IS_BACK),
    "a coming limit": (showing("pm", "idle", notice="Approaching your limit"), PM_IS_BACK),
    "an error": (showing("pm", "error", fault="login"), PM_IS_BACK),
    "starting": (showing("pm", "starting"), PM_IS_BACK),
    "unknown": (showing("pm", "unknown"), PM_IS_BACK),
    "a draft": (showing("pm", "idle", draft="wait, I"), PM_IS_BACK),
    "its pause": (giving(command.Pause("pm")), giving(command.Resume("pm"))),
    "a pause": (giving(command.Pause()), giving(command.Resume())),
    "a blocked task": (giving(command.BlockTask("t1")), lambda t: (t.add(), t.must(command.CancelTask("t1")))),
    "no free worker": (showing("ann", "limited"), showing("ann", "idle")),
    "a paused worker": (giving(command.Pause("ann")), giving(command.Resume("ann"))),
    "a silent tmux": (going_blind(True), going_blind(False)),
}


@pytest.mark.parametrize("cause", STAND_STILLS)
def test_the_clock_stands_still_and_then_goes_on_from_there(cause):
    begin, end = STAND_STILLS[cause]
    table = idle_team({"pm": {"role": "pm"}, "ann": {}}, strikes={"hand_out": False})
    table.wait(2 * MINUTE)
    begin(table)
    table.wait(HOUR)
    assert strikes(table) == []
    end(table)
    table.wait(55)
    assert strikes(table) == []
    table.wait(5)
    assert strikes(table) == ["Strike 1"]


def test_waiting_for_the_human_or_on_blocked_tasks_alone_comes_with_attention():
    table = idle_team()
    table.must(command.SetGoal("Ship"))
    table.must(command.BlockTask("t1", "no key"))
    assert (table.team.standing, table.attention) == ("only blocked tasks remain", ["blocked:t1"])
    table.add()
    table.must(command.Send("human", "Which one?"), by="pm")
    assert "question:pm" in table.attention


def test_a_fresh_pm_does_not_wait_for_the_answer_to_its_predecessor():
    table = idle_team()
    table.must(command.Send("human", "Which one?"), by="pm")
    table.must(command.Reset("pm"))
    table.wait(3 * MINUTE)
    assert (strikes(table), table.attention) == (["Strike 1"], [])


def test_a_sleeping_machine_brings_no_strike_nearer():
    table = idle_team()
    table.wait(2 * MINUTE)
    table.sleep(2 * HOUR)
    table.wait(59)
    assert strikes(table) == []
    table.wait(1)
    assert strikes(table) == ["Strike 1"]


def test_a_resting_team_is_sent_nothing():
    table = Table()
    table.wait(8 * HOUR)
    assert (table.heard, table.attention, len(table.ran(effect.Start))) == ({}, [], 3)


def test_closing_the_goal_ends_the_strikes():
    table = Table()
    table.must(command.SetGoal("Ship"))
    table.wait(6 * MINUTE)
    table.must(command.SetGoal(None), by="pm")
    table.wait(HOUR)
    assert (table.team.strikes.level, table.agent("pm").generation) == (0, 1)


@pytest.mark.parametrize("occupy", [lambda table: table.assign("Other work"), showing("ann", "busy")])
def test_one_worker_at_work_keeps_the_clock_at_zero(occupy):
    table = idle_team()
    occupy(table)
    table.wait(HOUR)
    assert (strikes(table), table.team.strikes.elapsed) == ([], 0)


@pytest.mark.parametrize("leave_out", [command.Pause("ann"), command.Kill("ann", force=True)])
def test_a_paused_or_stopped_worker_is_left_out(leave_out):
    table = idle_team()
    table.assign("Other work")
    table.must(leave_out)
    table.wait(3 * MINUTE)
    assert "1 worker has been idle for 3m (bob)" in table.last("pm")


def test_a_worker_at_a_dialog_holds_up_the_clock_for_ten_minutes():
    table = idle_team(strikes={"hand_out": False})
    table.assign("Other work")
    table.show("ann", "waiting", **DIALOG)
    table.wait(13 * MINUTE - 30, step=30)
    assert strikes(table) == []
    table.wait(30)
    assert "(bob)" in table.last("pm")


def test_each_team_has_its_own_clock():
    table = idle_team({**TEAM, "lead": {"role": "pm", "team": "web"}, "cy": {"team": "web"}})
    table.assign("Style it", "cy")
    table.wait(3 * MINUTE)
    assert (strikes(table), table.told("lead")) == (["Strike 1"], [])


def test_a_pm_is_not_stopped_on_a_reading_that_the_next_look_may_overturn():
    table = Table()
    table.habits["pm"] = "The plan looks reasonable to me."
    table.hold(effect.WriteArtifact)
    table.must(command.SetGoal("Ship the cart"))
    table.wait(11 * MINUTE, 10)
    table.panes["pm"].doubtful = True
    table.answer(effect.WriteArtifact, "artifact.json")
    table.panes["pm"].doubtful = False
    table.fails("pm", "error", fault="passing")

    assert (table.ran(effect.Stop), table.agent("pm").cycle) == ([], None)

"""A rule that raises is left out, the human is told, and all else goes on. The machine is the simulation's."""

import pytest

from orcui import commands
from orcui.engine.engine import Engine
from orcui.model import command, effect
from orcui.rules import observations, outcomes
from orcui.rules.tick import RULES
from tests.simulation.night import Night
from tests.simulation.runner import Runner


def broken(*_):
    raise ZeroDivisionError


class Quiet:
    """A team on a machine with no faults, under an engine that survives its own."""

    def __init__(self, folder):
        self.night = night = Night(2, folder, (), (), None, True)
        night.faults.stop()
        night.config.settings.agents.pop("pm", None)
        night.give(command.Configure(night.config, start=True))
        night.engine = Engine(night.host, night.store, Runner(night))
        night.run_for(120)

    def do(self, given, seconds=60):
        request = self.night.store.submit(given, None, self.night.time.wall())
        self.night.ring()
        self.night.run_for(seconds)
        return self.night.store.reply(request)

    def logged(self, kind):
        return [event.text for event in self.night.store.events(kinds=(kind,))]

    @property
    def faults(self):
        return [item.text for item in self.night.board.attention.values() if item.kind == "fault"]


@pytest.fixture
def team(inside, tmp_path):
    quiet = Quiet(tmp_path)
    yield quiet
    quiet.night.store.close()


@pytest.mark.parametrize("rule", RULES)
def test_the_human_is_told_once_and_their_commands_go_on_working(team, rule, monkeypatch):
    monkeypatch.setitem(RULES, rule, broken)
    assert team.do(command.Pause(), seconds=600).ok and team.night.board.meta.paused
    (text,) = team.faults
    assert f"in {rule} (ZeroDivisionError)" in text
    assert team.logged("notify") == team.logged("fault") == [text]
    team.night.referee.take_down()
    reply = team.do(command.Down(), seconds=300)
    assert reply.final and (reply.ok, not team.night.clis()) == (rule != "lifecycle",) * 2


@pytest.mark.parametrize(("rule", "held"), [("budget", True), ("limits", True), ("reaper", False)])
def test_dispatch_waits_for_a_rule_that_guards_a_budget_or_a_limit(team, rule, held, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(RULES, rule, broken)
        team.do(command.AddTask("Fix the cart"))
        assert (team.night.tasks["t1"].status == "pending") == held
    team.night.run_for(300)
    assert team.night.tasks["t1"].status != "pending" and not team.faults


def test_a_command_that_raises_changes_nothing_and_holds_up_no_other(team, monkeypatch):
    def half_done(world, given):
        world.state.meta.paused = True
        broken()

    monkeypatch.setitem(commands.TABLE, command.Pause, (commands.Rank.HUMAN, half_done))
    first = team.night.store.submit(command.Pause(), None, 0)
    assert team.do(command.SetGoal("Ship it")).ok
    assert "fault of its own" in team.night.store.reply(first).text and not team.night.board.meta.paused


def test_a_result_that_cannot_be_taken_in_is_dropped(team, monkeypatch):
    monkeypatch.setitem(outcomes._HANDLERS, effect.MergeTeam, broken)
    reply = team.do(command.Merge())
    assert reply.final and not reply.ok and not team.night.board.jobs


def test_an_agent_whose_reading_cannot_be_taken_in_is_left_alone(team, monkeypatch):
    monkeypatch.setattr(observations, "observe", broken)
    team.night.run_for(300)
    team.do(command.AddTask("Fix the cart"))
    assert {agent.state for agent in team.night.board.agents.values()} == {"unknown"}
    assert team.night.tasks["t1"].status == "pending" and team.faults

import pytest

from orcui.model import command, effect
from orcui.model.observation import Compacted, Spent, Tokens
from tests.rules.table import HOUR, MINUTE, SOLO, Table


def generation(table):
    return table.agent("ann").generation


def fills(table, percent, name="ann"):
    table.records(name, Spent(table.time, Tokens(input=1), percent))


def with_ephemeral(**spawn):
    table = Table({})
    table.must(command.Spawn("temp", task="Fix the cart", **spawn))
    return table


def test_the_sixth_task_starts_in_a_fresh_conversation_with_no_message_of_its_own():
    table = Table(SOLO)
    for number in range(6):
        table.add(f"Task {number}")
    for _ in range(5):
        assert generation(table) == 1
        table.finishes("ann")
    assert (generation(table), table.ran(effect.Start)[-1].resume, len(table.told("ann"))) == (2, False, 6)
    assert "[TASK] t6" in table.last("ann") and "/state/ann-1.json" in table.last("ann")


def test_after_two_hours_the_reset_waits_for_the_end_of_the_task():
    table = Table(SOLO, timing={"stall": 4 * HOUR})
    table.assign()
    table.wait(3 * HOUR)
    assert generation(table) == 1
    table.finishes("ann")
    assert generation(table) == 2


def test_a_worker_that_has_done_nothing_since_its_start_is_never_reset():
    table = Table(SOLO)
    table.habits["ann"] = "Ready."
    table.must(command.Reset("ann"))
    table.wait(9 * HOUR)
    assert generation(table) == 2


def test_a_reset_can_follow_a_number_of_compactions():
    table = Table(SOLO, reset={"after_compactions": 2})
    table.assign()
    for _ in range(2):
        table.records("ann", Compacted(table.time))
    table.finishes("ann")
    assert generation(table) == 2


def test_a_planned_reset_is_called_off_if_the_human_begins_to_type():
    table = Table(SOLO, reset={"after_tasks": 1})
    table.assign()
    table.hold(effect.WriteArtifact)
    table.finishes("ann")
    table.show("ann", "idle", draft="one more thing")
    table.release(effect.WriteArtifact)
    table.wait(HOUR)
    assert table.ran(effect.Stop) == []


def test_a_full_enough_context_is_compacted_between_tasks_with_an_artifact_first():
    table = Table(SOLO)
    table.add()
    table.add("Next")
    fills(table, 75)
    assert table.ran(effect.RunCompaction) == []
    table.finishes("ann")
    assert [type(it) for it in table.effects[-2:]] == [effect.WriteArtifact, effect.RunCompaction]
    assert table.agent("ann").state == "compacting"
    table.records("ann", Compacted(table.time))
    assert "[TASK] t2" in table.last("ann") and "/state/ann-1.json" in table.last("ann")
    table.finishes("ann")
    assert len(table.ran(effect.RunCompaction)) == 1


def test_an_agent_that_the_reaper_spares_is_still_compacted():
    table = Table({})
    table.adopt("mine")
    table.says("mine", "Here is the summary.")
    fills(table, 90, "mine")
    assert len(table.ran(effect.RunCompaction)) == 1


def test_after_a_compaction_with_no_hook_the_agent_is_given_its_task_and_its_artifact():
    table = Table({"ann": {"kind": "codex"}})
    table.assign()
    assert "once it is idle" in table.must(command.Compact("ann")).text
    table.says("ann", "I have added the index.", background=True)
    table.says("ann", "Context compacted.")
    table.records("ann", Compacted(table.time))
    assert "[TASK] t1" in table.last("ann") and "/state/ann-1.json" in table.last("ann")
    assert table.logged("nudge") == []


def test_a_compacted_pm_with_no_hook_is_told_its_team_again():
    table = Table({"pm": {"role": "pm", "kind": "gemini"}, **SOLO})
    table.assign()
    table.records("pm", Compacted(table.time))
    assert "ann (worker): busy, on t1" in table.last("pm")


def test_the_hook_of_a_clis_own_compaction_waits_for_the_artifact():
    table = Table(SOLO)
    table.assign()
    assert table.must(command.Compacting(), by="ann").final
    assert (len(table.ran(effect.WriteArtifact)), table.ran(effect.RunCompaction)) == (1, [])
    table.records("ann", Compacted(table.time))
    assert (table.agent("ann").state, table.status()) == ("busy", "in_progress")


def test_a_failed_compaction_leads_to_a_reset():
    table = Table(SOLO)
    table.assign()
    table.finishes("ann")
    table.do(command.Compact("ann"))
    table.wait(10)
    assert (generation(table), table.replies[table.last_request].ok) == (2, False)


def test_a_full_context_leads_to_a_reset_but_not_without_end():
    table = Table(SOLO)
    table.assign()
    table.fails("ann", "error", fault="context")
    assert (generation(table), table.status(), table.rungs()) == (2, "in_progress", [])
    for _ in range(3):
        table.fails("ann", "error", fault="context")
    assert table.agent("ann").state == "failed"


def test_the_reaper_ends_a_finished_ephemeral_worker_and_says_where_its_work_is():
    table = with_ephemeral(worktree=True)
    table.answers[effect.DropWorktree] = lambda it: "the branch spare"
    table.must(command.WriteNote("Learned a lot"), by="temp")
    table.finishes("temp")
    table.wait(2)
    assert (table.agent("temp").state, table.ran(effect.Stop)[0].close) == ("stopped", True)
    assert "the branch spare" in table.logged("lifecycle")[-1].text


def test_the_reaper_ends_the_long_idle_and_spares_the_permanent_the_adopted_and_the_busy():
    table = Table({"temp-by-name": {}})
    table.adopt("mine")
    for name in ("perm-by-name", "busy", "drafting"):
        table.must(command.Spawn(name))
    table.show("busy", "busy")
    table.show("drafting", "idle", draft="half a line")
    table.wait(30 * MINUTE - 1)
    assert table.ran(effect.Stop) == []
    table.wait(3 * HOUR)
    assert [it.target.name for it in table.ran(effect.Stop)] == ["perm-by-name"]


def test_the_stop_gate_wants_a_note_and_a_commit_from_an_ephemeral_worker():
    table = with_ephemeral()
    assert "journal note" in table.do(command.FinishTask(), by="temp").text
    table.must(command.WriteNote("Learned a lot"), by="temp")
    table.answers[effect.ListUncommitted] = lambda it: ("cart.py",)
    reply = table.do(command.FinishTask(), by="temp")
    assert (reply.ok, "Commit cart.py" in reply.text, table.status()) == (False, True, "in_progress")
    table.answers[effect.ListUncommitted] = lambda it: ()
    table.must(command.FinishTask(), by="temp")
    assert table.status() == "checking"


def test_a_done_line_passes_the_same_gate_and_is_a_rung_only_when_it_keeps_failing():
    table = with_ephemeral()
    for _ in range(2):
        table.claims("temp")
        assert "was refused" in table.last("temp")
    table.claims("temp")
    table.review()
    assert len(table.rungs()) == 1


@pytest.mark.parametrize("spawn", [{"worktree": True}, {"permanent": "roles/backend.md"}])
def test_nobody_is_forced_to_commit_in_a_worktree_or_if_permanent(spawn):
    table = with_ephemeral(**spawn)
    if "worktree" in spawn:
        table.must(command.WriteNote("Learned a lot"), by="temp")
    table.finishes("temp")
    assert (table.status(), table.ran(effect.ListUncommitted)) == ("done", [])


def test_a_question_that_the_pm_never_answers_does_not_keep_a_worker_from_the_reaper():
    table = Table({"pm": {"role": "pm"}})
    table.must(command.Spawn("temp"))
    table.must(command.Send("pm", "Anything for me?"), by="temp")
    table.wait(HOUR)
    assert table.agent("temp").state == "stopped"

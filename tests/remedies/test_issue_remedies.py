from tests.remedies.printed import covers
from tests.rules.test_issues import Tracker


@covers("attention: consent")
def test_only_the_human_reads_a_withheld_issue_and_then_agrees_to_it(prompt):
    forge = Tracker()
    forge.open("Zebra", "Stripes", author="stranger", updated=1)
    forge.poll()
    table = forge.table
    assert "Zebra\nStripes" in prompt.follow(table, table.state.attention["consent:t1"].text)
    for line in ("task show t1", "task show t1 --json", "task list", "task list --json", "status --json", "log"):
        assert "Zebra" not in prompt.run(table, f"orcui {line}", by="ann")
    prompt.settle(table, "consent:t1")
    assert (table.attention, table.status(), table.task().title) == ([], "in_progress", "Zebra")

"""A canned morning: finished tasks of each kind, their diffs, and a commander that keeps them."""

from contextlib import asynccontextmanager

from msgspec.structs import replace

from orcui.model.checks import CheckRun
from orcui.model.command import KeepTasks, Merge, Reply
from orcui.model.finished import DiffSize, FinishedTask, ReviewList, TaskCost
from orcui.model.phase import Blocked, Done
from orcui.model.receipt import Doubt, Receipt, Verdict
from orcui.model.task import Task
from orcui.model.team import Team
from orcui.model.work import Rejection, Work
from orcui.ui.app import ControlRoom
from tests.ui.canned import CannedReader, RecordingCommander, agent, project, rungs
from tests.ui.driver import RoomDriver

PATCH = """diff --git a/billing/refund.py b/billing/refund.py
--- a/billing/refund.py
+++ b/billing/refund.py
@@ -86,4 +86,5 @@ def refund(order):
     total = order.total
-    day = datetime.now().date()
+    day = datetime.now(UTC).date()
     if order.whole:
+        raise NotImplementedError("the shipping of an order that is sent back whole, which comes with the next task")
     return Refund(total, day)
diff --git a/docs/refund.png b/docs/refund.png
new file mode 100644
Binary files /dev/null and b/docs/refund.png differ
diff --git a/tests/refunds.py b/tests/test_refund.py
similarity index 90%
rename from tests/refunds.py
rename to tests/test_refund.py
--- a/tests/refunds.py
+++ b/tests/test_refund.py
@@ -12,2 +12,3 @@ class Refunds(TestCase):
+    @skip("out of date")
     def test_whole_order(self):
         assert refund(ORDER).total == 30
"""
DOUBTS = (
    Doubt("stub", "billing/refund.py", "leaves work undone", 89),
    Doubt("changed test", "tests/test_refund.py", "Refunds::test_whole_order fails with the base's tests"),
)


def finished(number, title, result="proven", place="landed", lines=10, receipt=(), **fields):
    id, run = f"t{number}", CheckRun("pytest -q", "passed", passed=183, total=183)
    facts = {"run": run, "clean_checkout": True, "proven_by": ("test_it",) * (result == "proven"), **dict(receipt)}
    if place == "waiting":
        phase = Blocked(worker="ann", reason="doubted")
    else:
        phase = Done(worker="ann", result=result, verified=result in ("proven", "passed"))
    work = Work(id, "/work", "orcui/main", None if place == "in place" else f"orcui-task/{id}", "a" * 40)
    shown = Receipt("c" * 40, "a" * 40, ("a.py",) * (result != "unchanged"), **facts)
    task = Task(id, title, phase=phase, work=work, tip="c" * 40, receipt=shown, **fields)
    return FinishedTask(task, place, DiffSize(1, lines, lines // 4), TaskCost(120_000, 0.42, 250))


def morning():
    asks = Verdict("NEEDS HUMAN", "The skipped test says that shipping is not refunded.")
    waiting = finished(
        6,
        "Refund the shipping with a whole order",
        "doubted",
        "waiting",
        receipt={"doubts": DOUBTS, "review": asks},
        detail="A customer who returns everything gets the shipping back too.",
        reported="Whole orders get their shipping back.",
    )
    return [
        finished(1, "Round the total once, after tax", summary="It rounds to the nearest cent."),
        finished(2, "Never sell more than is in stock", receipt={"doubts": DOUBTS[:1], "review": Verdict("APPROVE")}),
        finished(3, "Port the tax rules", lines=1200, past_rungs=rungs("the task", 2)),
        finished(4, "Export orders as CSV", "unchecked", receipt={"untested": True}),
        finished(5, "Show prices in euros", place="in place", lines=4),
        replace(waiting, notes=("The carrier's fee is in cart.SHIPPING.",)),
    ]


class MorningReader(CannedReader):
    def __init__(self, items=None, patch=PATCH):
        self.items = morning() if items is None else items
        super().__init__(project([agent(1, "ann")], [each.task for each in self.items], [Team("main")]))
        self.text = patch

    def finished(self):
        self._called()
        listed = (each for each in self.items if each.place == "landed" or not each.kept)
        return ReviewList(sorted(listed, key=lambda each: each.rank))


class MorningCommander(RecordingCommander):
    def __init__(self, reader):
        super().__init__()
        self.reader, self.foretold = reader, Rejection()
        self.dry_runs = {
            kept: Reply(True, f"Would merge {'what is kept' if kept else 'it all'}.") for kept in (True, False)
        }

    def submit(self, command, on_receipt=None):
        reply = super().submit(command, on_receipt)
        for item in self.reader.items if isinstance(command, KeepTasks) and reply.ok else ():
            if item.task.id in command.tasks and item.place != "waiting":
                item.task.phase = replace(item.task.phase, kept=not command.undo)
        return self.dry_runs[command.kept] if isinstance(command, Merge) and command.dry_run else reply

    def rejection(self, task):
        self.gate.wait()
        return self.foretold


class ReviewDriver(RoomDriver):
    async def read(self):
        """Wait for the list, and for the selected task's diff."""
        listing = next(screen.listing for screen in self.app.screen_stack if hasattr(screen, "listing"))
        await self.until(lambda: listing.faults or (listing.lists and (listing.change or not listing.rows)))
        await self.until(lambda: all(source.loaded or source.error for source in self.app.room.context.sources))
        await self.pilot.pause()

    async def on(self, id):
        await self.until(lambda: f" {id} " in self.cursor)
        await self.read()


def review_app(reader, acting=True, **options):
    app = ControlRoom({"shop": reader}, commander := MorningCommander(reader) if acting else None, **options)
    app.first_view = "review"
    return app, commander


@asynccontextmanager
async def open_review(reader=None, *, size=(80, 24), **options):
    app, commander = review_app(reader := reader or MorningReader(), **options)
    async with app.run_test(size=size, notifications=True) as pilot:
        review = ReviewDriver(pilot, reader, commander)
        await review.read()
        yield review

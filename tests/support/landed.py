"""A team's landed tasks, with what the board would know of them."""

from threading import Event

from msgspec.structs import replace

from orcui.model.effect import MergeTeam
from orcui.model.work import LandedFacts, RemoveTask, TaskCheck
from orcui.verify import merging, removal
from tests.support.repository import TEAM
from tests.support.team import TeamRepository

# Each file named needs-X demands a file X.
CHECK = 'for f in needs-*; do [ ! -e "$f" ] || [ -e "${f#needs-}" ] || exit 1; done'


class LandedRepository(TeamRepository):
    def __init__(self, sandbox):
        super().__init__(sandbox)
        self.known = {}

    def facts(self, task):
        return self.known.get(task, LandedFacts())

    def done(self, task, files, needs=(), check=CHECK, **shown):
        self.known[task] = LandedFacts(f"Do {task}", "passed", frozenset(needs), TaskCheck(check))
        assert list(self.land(self.by_hand(task, files, **shown)).landed) == [task]

    def note(self, *tasks, **facts):
        self.known |= {task: replace(self.known[task], **facts) for task in tasks}

    def reject(self, task, along=None, key=None):
        effect = RemoveTask(TEAM, task, "Wrong.", along, key or task)
        return removal.remove(self.paths, self.settings, effect, self.facts, Event())

    def merge(self, **options):
        return merging.merge(self.paths, self.settings, MergeTeam(TEAM, **options), self.facts, Event())

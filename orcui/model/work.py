"""Effects on a task's work, from a ready folder to the team's branch, and what they come back with.

Each is safe to repeat, as in effect.py.
"""

from msgspec import Struct

from orcui.model.effect import Advice, Effect, Target
from orcui.model.receipt import Receipt, Verdict
from orcui.model.text import gist


class Notice(Struct, frozen=True):
    """One attention item for a team. With no text, the item on that topic is over."""

    topic: str
    text: str = ""
    remedy: tuple[str, ...] = ()  # a whole command line, such as ("git", "merge", "orcui/main")


class Work(Struct, frozen=True):
    """Where a task's work is."""

    task: str
    folder: str  # the worker's, which may be below the top of its checkout
    team_branch: str
    branch: str | None = None  # None for work in place, and before its first OpenTask
    base: str | None = None  # what its change starts from; None outside git, and before its first OpenTask


class TaskCheck(Struct, frozen=True):
    command: str | None
    dir: str = ""  # where it runs, from the project's folder
    env: dict[str, str] = {}


class OpenTask(Effect, frozen=True):
    """Make a worker's folder ready for a task: on the task's own branch, new or as it was left, or else in place."""

    work: Work
    in_worktree: bool
    update: bool = False  # also put the team's latest work under the task's


class Opened(Struct, frozen=True):
    work: Work  # with its branch and base
    notices: tuple[Notice, ...] = ()
    conflicts: tuple[str, ...] = ()


class Propose(Effect, frozen=True):
    """Inspect and Commit: make the candidate."""

    work: Work
    title: str
    check: TaskCheck  # hooks run with its `env`
    accepted: bool = False  # by the human: refused files are left out, and no hook can stop it
    rejected: str | None = None  # a commit with the change that was last rejected


class Candidate(Struct, frozen=True):
    receipt: Receipt  # its commit, base, files, refusals, doubts and notes
    ignored: tuple[str, ...] = ()  # "PATH (ignored by FILE:LINE: RULE)", for such files that the worker wrote
    conflicts: tuple[str, ...] = ()  # files with unresolved conflicts
    hook_failure: str = ""  # what `pre-commit` said, if it refused
    message_failure: str = ""  # what `commit-msg` said, if it refused
    unlandable: str = ""  # why only the human can bring this change in, as for an edit inside a submodule
    notices: tuple[Notice, ...] = ()
    as_rejected: bool = False  # it is that very change again


class Examine(Effect, frozen=True):
    """Check and Prove."""

    work: Work
    check: TaskCheck
    receipt: Receipt  # the candidate's


class Examined(Struct, frozen=True):
    receipt: Receipt
    notices: tuple[Notice, ...] = ()


class AskVerdict(Effect, frozen=True):
    """Have the reviewer read the candidate. The diff is added to the prompt."""

    target: Target
    work: Work
    receipt: Receipt
    prompt: str
    again: bool = False  # the second try, which takes another configured kind if there is one


class Opinion(Struct, frozen=True):
    verdict: Verdict | None  # None if its first line is no verdict
    advice: Advice  # all that it said, and what it cost

    @property
    def why_none(self) -> str:
        return f"its answer began “{gist(self.advice.text, 80)}”"


class Arrival(Struct, frozen=True):
    """A task that waits to land."""

    work: Work
    check: TaskCheck  # with no command for work that the human accepted
    receipt: Receipt


class LandTasks(Effect, frozen=True):
    """Stack them on the team's branch, oldest first, run each distinct check once on the top, and move the branch.

    If a check fails there, they land one at a time. The folder of each that lands is freed.
    """

    team_branch: str
    arrivals: tuple[Arrival, ...]


class Landing(Struct, frozen=True):
    """By task. One that is in none of these has not been dealt with, and is tried again."""

    landed: dict[str, Receipt] = {}  # naming the commit and the run that were checked
    failed: dict[str, Receipt] = {}  # red on top of the team's latest work
    conflicts: dict[str, tuple[str, ...]] = {}
    notices: tuple[Notice, ...] = ()


class LandedFacts(Struct, frozen=True):
    """What the board knows of a landed task, and git does not."""

    title: str = ""
    outcome: str = "unverified"
    needs: frozenset[str] = frozenset()
    check: TaskCheck = TaskCheck(None)  # with no command if it cannot run in a clean checkout
    kept: bool = False
    irrevocable: bool = False
    branch: str | None = None


class RemoveTask(Effect, frozen=True):
    """Take a landed task off the team's branch, with those that need it, and check the rest."""

    team_branch: str
    task: str
    reason: str
    along: tuple[str, ...] | None  # if any other needs it, nothing is done
    key: str  # by which a repeat finds its result


class Removal(Struct, frozen=True):
    """With no commits and none unconfirmed, the task has been delivered."""

    commits: dict[str, str] = {}  # the change of each task that has left, the rejected one first
    unconfirmed: tuple[str, ...] = ()  # all that need it, if one of them was not agreed to
    rest: str = ""  # a sentence on the check of what remains
    notices: tuple[Notice, ...] = ()


class Rejection(Struct, frozen=True):
    """What rejecting a task would do, as far as can be told without running a check."""

    along: tuple[str, ...] = ()
    follow_up: bool = False


class UpdateTask(Effect, frozen=True):
    """Put the team's latest work under the task's, in its worker's folder. Conflicts are left there to resolve."""

    work: Work


class Updated(Struct, frozen=True):
    base: str
    conflicts: tuple[str, ...] = ()


class SaveTask(Effect, frozen=True):
    """Save every edit on the task's branch and free the folder. Returns the commit, or None if it has no branch."""

    work: Work
    title: str


class FindTask(Effect, frozen=True):
    """Look for the change of a task that was closed without landing, on the user's branch or the team's."""

    work: Work
    title: str


class Sought(Struct, frozen=True):
    found: bool
    commit: str  # its whole change as one commit, kept from pruning, for `git cherry-pick`


class FollowUser(Effect, frozen=True):
    """Try again to build a team's branch on the user's. Returns its notices."""

    team_branch: str


class FindChanges(Effect, frozen=True):
    """Returns whether work in place has changed a file, or may have."""

    work: Work

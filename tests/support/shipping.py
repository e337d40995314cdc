"""The rules on a Table, with real git under them: a team's branch, a bare remote, and a forge in a file."""

from contextlib import contextmanager

import msgspec
from msgspec.structs import replace

from orcui import forge
from orcui.client import landed
from orcui.engine.effects import aside, perform, remove_task, sync_pull
from orcui.forge.remote import ForgePlace
from orcui.model import command, effect, pull, work
from orcui.model.forge import ForgeError, PullRequest
from tests.rules.table import Table, config
from tests.support.team import TeamRepository


class FileForge:
    """A killed process leaves what it has done here, as on a server."""

    place = ForgePlace("github", "https://forge.invalid", "owner/shop", "origin")
    git_failure = forge.Forge.git_failure

    def __init__(self, repo):
        self.repo, self.bare, self.file = repo, repo.sandbox.root / "forge/shop.git", repo.sandbox.root / "forge/pulls"
        repo.git("init", "-q", "--bare", "--template=", self.bare)
        self.git("config", "receive.denyNonFastForwards", "true")
        self._save([])
        self.red, self.reviews, self.trouble = {}, {}, None

    def git(self, *args, **options):
        return self.repo.git("--git-dir", self.bare, *args, **options)

    def _save(self, requests):
        self.file.write_bytes(msgspec.json.encode(requests))

    @property
    def requests(self):
        return msgspec.json.decode(self.file.read_bytes(), type=list[PullRequest])

    def git_env(self):
        return {}

    def default_branch(self):
        return "main"

    def find_pull(self, head):
        if self.trouble:
            raise self.trouble
        return next(
            (self.pull(each.number) for each in self.requests if (each.head, each.state) == (head, "open")), None
        )

    def pull(self, number):
        if self.trouble:
            raise self.trouble
        found = self.requests[number - 1]
        return replace(found, commit=self.git("rev-parse", found.head)) if found.state == "open" else found

    def create_pull(self, head, base, title, body):
        if self.find_pull(head):
            raise ForgeError("A pull request already exists.", status=422)
        number = len(self.requests) + 1
        self._save(
            [
                *self.requests,
                PullRequest(number, f"{self.place.url}/pull/{number}", "open", head, "", base, title, body),
            ]
        )
        return self.pull(number)

    def update_pull(self, number, **fields):
        new = replace(self.pull(number), **{key: value for key, value in fields.items() if value is not None})
        self._save([new if each.number == number else each for each in self.requests])
        return new

    def failed_ci(self, commit):
        return self.red.get(commit, [])

    def change_requests(self, number):
        return self.reviews.get(number, [])

    def squash(self, number):
        request = self.pull(number)
        tree = self.git("merge-tree", "--write-tree", request.base, request.head)
        commit = self.git("commit-tree", tree, "-p", request.base, "-m", f"{request.title} (#{number})")
        self.git("update-ref", f"refs/heads/{request.base}", commit)
        self.update_pull(number, state="merged", merge_commit=commit)

    def titles(self, number):
        """Of its own commits."""
        request = self.pull(number)
        return self.git(
            "log", "--reverse", "--first-parent", "--format=%s", f"{request.base}..{request.head}"
        ).splitlines()

    def changed(self, number):
        """As the forge would show it."""
        request = self.pull(number)
        return self.git("diff", "--name-only", f"{request.base}...{request.head}").splitlines()

    def text(self, number, path):
        return self.git("show", f"{self.pull(number).head}:{path}")


class Shipping(Table):
    def __init__(self, sandbox, monkeypatch, check=None, **forge_settings):
        super().__init__(start=False)
        self.repo = repo = TeamRepository(sandbox)
        self.forge = FileForge(repo)
        repo.git("remote", "add", "origin", self.forge.bare)
        repo.git("push", "-qu", "origin", "main")

        @contextmanager
        def facts(_):
            yield landed._facts(self.state, self.tasks.get)

        monkeypatch.setattr(forge, "connect", lambda *_: self.forge)
        monkeypatch.setattr(aside, "_POLL_S", 0.002)
        for module in (sync_pull, remove_task):
            monkeypatch.setattr(module, "landed_facts", facts)
        for kind in (pull.ListLanded, pull.SyncPull, work.RemoveTask, effect.MergeTeam):
            self.answers[kind] = self.perform
        agents = {"ann": {"worktree": True}}
        settings = {"forge": forge_settings, "reset": {"after_tasks": 0}} | ({"check": check} if check else {})
        self.must(command.Configure(config(agents, **settings), start=True))
        repo.settings = self.state.settings

    def perform(self, it):
        ctx = self.repo.ctx
        steps = perform(it, ctx)
        try:
            while True:
                ctx.cancel.wait(next(steps))
        except StopIteration as end:
            return end.value

    def lands(self, files, title="Work", **fields):
        id = self.add(title, **fields)
        self.mends(id, files)
        return id

    def mends(self, id, files):
        """Its worker has it, and finishes it with those files as its whole change."""
        self.tick(1)
        assert self.agent("ann").task == id, self.story()
        self.answers[work.LandTasks] = lambda it: self._land(id, files)
        self.finishes("ann")

    def _land(self, id, files):
        return self.repo.land(self.repo.by_hand(id, files))

    def pr(self, *tasks):
        return self.do(command.PushPulls(tasks))

    def reject(self, id):
        return self.must(command.RejectTask(id, "Not so."))

    def poll(self):
        self.tick(self.state.settings.forge.poll)

    def pushes(self, branch, files, message="Theirs"):
        """Someone else adds a commit on the forge."""
        commit = self.repo.on_top(self._fetched(branch), files, message)
        self.repo.git("push", "-q", "origin", f"{commit}:refs/heads/{branch}")

    def _fetched(self, branch):
        self.repo.git("fetch", "-q", "origin", branch)
        return self.repo.git("rev-parse", "FETCH_HEAD")

    @property
    def item(self):
        (item,) = self.state.attention.values()
        return item

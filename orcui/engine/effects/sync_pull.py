"""Bringing a pull request up to date, and reading what has become of it.

Each step finds what an earlier try has done: the commits by their record, the push on the remote, and the pull request
by its branch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from orcui.client.landed import landed_facts
from orcui.engine.context import Context, Steps
from orcui.engine.effects.aside import aside
from orcui.forge.base import GONE
from orcui.git import pull_record, team_branch, worktrees
from orcui.git.pull_record import Build
from orcui.git.pull_remote import Remote
from orcui.model import pull_text
from orcui.model.digest import digest
from orcui.model.errors import RefusedError
from orcui.model.forge import ForgeError, PullRequest
from orcui.model.pull import PULL_PREFIX, Complaint, Refusal, Synced, SyncPull
from orcui.verify import secret_shapes
from orcui.verify.pull_build import Builder
from orcui.verify.task_set import SetChecker

if TYPE_CHECKING:
    from orcui.forge import Forge


def sync_pull(effect: SyncPull, ctx: Context) -> Steps[Synced]:
    from orcui.forge import connect

    sync = _Sync(effect, ctx, connect(ctx.host.paths.root, ctx.settings.forge, ctx.cancel))
    request = yield from aside(sync.read)
    if effect.pull.is_over(request):
        return sync.end(request)
    result = (yield from sync.push(request)) if effect.push else Synced(request)
    if (found := result.request) is None or found.state != "open" or result.former:
        return result
    try:
        return replace(result, complaint=(yield from aside(lambda: sync.complaint(found))))
    except ForgeError as error:
        if error.cause != "refusal":
            raise
        unread = Refusal(f"its CI and its reviews cannot be read. {error}", kind="failed")
        return replace(result, refusal=result.refusal or unread)


@dataclass
class _Sync:
    effect: SyncPull
    ctx: Context
    forge: "Forge"

    @cached_property
    def top(self) -> Path:
        return worktrees.repository(self.ctx.host.paths)

    @cached_property
    def mask(self) -> Callable[[str], str]:
        secrets = self.ctx.secrets()
        return lambda text: secret_shapes.masked(secrets.mask(text))

    def read(self) -> PullRequest | None:
        if (number := self.effect.pull.number) is None:
            return self.forge.find_pull(self.effect.pull.branch)
        try:
            return self.forge.pull(number)
        except ForgeError as error:
            if error.status not in GONE:
                raise
        self.forge.default_branch()  # raises if it is the whole repository that the login cannot see
        return None

    def end(self, request: PullRequest | None) -> Synced:
        merged = request and request.state == "merged" and not request.base.startswith(PULL_PREFIX)
        result = Synced(request, merged=self._mark_merged(request) if request and merged else ())
        pull_record.forget(self.ctx.host.paths, self.effect.pull.branch)
        return result

    def _mark_merged(self, request: PullRequest) -> tuple[str, ...]:
        """Only a task whose present change was on it: one may have been mended since the last push."""
        paths, branch, mark = self.ctx.host.paths, self.effect.team_branch, request.merge_commit or request.commit
        build = pull_record.latest(paths, self.effect.pull.branch, request.commit)
        went = {part.commit for part in build.parts} if build else set()
        with worktrees.lock(paths.root):
            record = team_branch.stored(paths, self.top, branch)
            entries = tuple(replace(each, merged=mark) if each.commit in went else each for each in record.entries)
            # The user may have pulled it already, and so the next rebuild has to look again.
            team_branch.store(paths, self.top, branch, replace(record, entries=entries, seen="", clash=None))
        return tuple(each.task for each in entries if each.merged == mark)

    def complaint(self, request: PullRequest) -> Complaint | None:
        pull = self.effect.pull
        red = self.forge.failed_ci(request.commit) if request.commit != pull.former else []
        failures = [each for each in red if pull_text.mark(each) not in pull.acted]
        asked = [each for each in self.forge.change_requests(request.number) if pull_text.mark(each) not in pull.acted]
        if not (failures or asked):
            return None
        # Before anything is cut short, which could leave half a secret.
        mask = self.mask
        failures = [replace(each, name=mask(each.name), text=mask(each.text), url=mask(each.url)) for each in failures]
        asked = [
            replace(each, body=mask(each.body), comments=tuple(replace(c, text=mask(c.text)) for c in each.comments))
            for each in asked
        ]
        return pull_text.complaint(failures, asked)

    def push(self, request: PullRequest | None) -> Steps[Synced]:
        paths, effect, pull, forge = self.ctx.host.paths, self.effect, self.effect.pull, self.forge
        with worktrees.lock(paths.root):
            record = team_branch.stored(paths, self.top, effect.team_branch)
        remote = Remote(self.top, forge.place.remote, forge.git_env(), forge.git_failure)
        base = pull.base or (record.follows and remote.branch_for(record.follows))
        base = base or (yield from aside(forge.default_branch))
        tips = yield from aside(lambda: remote.fetch([base, pull.branch, *(each.branch for each in effect.neighbours)]))
        landed = [(each.commit, bool(each.delivered), each.merged) for each in record.entries]
        basis = digest((tips, record.base, landed, effect.members, effect.neighbours, self.ctx.settings))
        if pull.refusal and pull.refusal.basis == basis:
            return Synced(request, pull.refusal)
        try:
            with landed_facts(paths) as facts:
                checker = SetChecker(paths, self.ctx.settings, facts, self.ctx.cancel)
                builder = Builder(paths, self.top, checker, effect, record, remote.name, base, tips)
                build = builder.build(opened=request is not None)
        except RefusedError as error:
            build = Refusal(str(error))
        if isinstance(build, Refusal):
            if build.kind == "needless":
                pull_record.forget(paths, pull.branch)
            return Synced(request, replace(build, basis=basis))

        head = tips.get(pull.branch)
        if build.head != head:
            if request and pull.is_over(request := (yield from aside(self.read))):  # the check may have taken long
                return self.end(request)
            pull_record.save(paths, pull.branch, build)
            try:
                yield from aside(lambda: remote.push(pull.branch, build.head))
            except ForgeError as error:
                if error.cause != "refusal":
                    raise
                return Synced(request, Refusal(str(error), basis=basis))
        pull_record.save(paths, pull.branch, replace(build, pushed=True))
        request, wording = yield from aside(lambda: self._describe(request, build))
        if pull.is_over(request):
            return self.end(request)
        former = head if head and head != build.head else ""
        return Synced(replace(request, commit=build.head), base=base, onto=build.onto, former=former, wording=wording)

    def _describe(self, request: PullRequest | None, build: Build) -> tuple[PullRequest, tuple[str, str]]:
        """What a person has edited stays, until orcui has something else to say there."""
        effect, pull = self.effect, self.effect.pull
        receipts = {part.task: part.receipt for part in build.parts}
        members = [replace(each, title=self.mask(each.title)) for each in effect.members if each.task in receipts]
        notes = [
            f"It is stacked on #{each.number}. Merge that first."
            for each in effect.neighbours
            if each.branch == build.onto
        ]
        notes += [
            f"It also holds {', '.join(along)} of #{each.number}, which it needs."
            for each in effect.neighbours
            if (along := [task for task in each.tasks if task in receipts])
        ]
        body = self.mask(pull_text.body(members, receipts, build.receipts, self.forge.place.url, notes))
        title = pull_text.title(members) if members else None
        wording = (digest(title) if title else pull.wording[0], digest(body))
        if request is None:
            assert title
            return self.forge.create_pull(pull.branch, build.onto, title, body), wording
        edits = {
            "title": title if wording[0] != pull.wording[0] else None,
            "body": body if wording[1] != pull.wording[1] else None,
            "base": build.onto if build.onto not in (pull.onto, request.base) else None,
        }
        return self.forge.update_pull(request.number, **edits) if any(edits.values()) else request, wording

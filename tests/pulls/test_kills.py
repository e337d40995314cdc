"""The effect is killed after each thing that it writes, here or on the forge, and is then repeated."""

import pytest

from orcui.git import repo
from orcui.model.pull import SyncPull
from tests.git.test_team_branch_kills import repeats

pytestmark = pytest.mark.slow


def each_repeat(shop):
    (effect,) = shop.waiting(SyncPull)

    def perform():
        result = shop.perform(effect)
        repo.resolve(shop.repo.top, "HEAD")  # a place to be killed between its last write and the store's
        return result

    return repeats(shop.repo, perform, shop.forge.file.parent)


def test_opening_pushes_one_commit_and_opens_one_pull_request(shipping):
    shop = shipping(pull_requests="task")
    shop.hold(SyncPull)
    shop.lands({"one.txt": "1"})
    tries = 0
    for synced in each_repeat(shop):
        assert synced.request.number == len(shop.forge.requests) == 1 and shop.forge.titles(1) == ["Do t1"]
        tries += 1
    assert tries >= 5  # whole, and killed at the start and after each of the record, the push and the opening


def test_a_revert_is_made_once(shipping):
    shop = shipping(pull_requests="task")
    shop.lands({"one.txt": "1"})
    shop.hold(SyncPull)
    shop.reject("t1")
    for _ in each_repeat(shop):
        assert shop.forge.titles(1) == ["Do t1", 'Revert "Do t1"'] and "t1" not in shop.forge.pull(1).body


def test_a_merge_is_not_lost(shipping):
    shop = shipping(pull_requests="task")
    shop.lands({"one.txt": "1"})
    shop.forge.squash(1)
    shop.hold(SyncPull)
    shop.poll()
    for synced in each_repeat(shop):
        assert synced.merged == ("t1",)

import shutil

import pytest

from orcui.model.errors import OrcuiError, RefusedError
from tests.support.repository import TEAM, write
from tests.support.team import TeamRepository


@pytest.fixture
def repo(inside):
    repo = TeamRepository(inside)
    repo.lands("t1", {"a.txt": "team\n", "new.txt": "team\n"})
    return repo


def test_merge_keeps_uncommitted_changes_to_other_files_and_says_that_a_rebuilt_tip_is_unchecked(repo):
    repo.commit({"c.txt": "c"})
    write(repo.top, {"b.txt": "staged", "c.txt": "unstaged", "d.txt": "untracked"})
    repo.git("add", "b.txt")
    before = repo.git("status", "--porcelain")
    merged, warning = repo.merge().splitlines()
    assert merged == "Merged orcui/main into main: 2 files changed." and "has not been checked" in warning
    assert repo.git("status", "--porcelain") == before and (repo.top / "a.txt").read_text() == "team\n"
    assert repo.titles("main") == ["Work", "Work", "Do t1"] and "already has" in repo.merge()


def test_merge_refuses_to_touch_uncommitted_changes(repo):
    write(repo.top, {"a.txt": None, "new.txt": "mine"})
    with pytest.raises(RefusedError, match=r"a\.txt, new\.txt, where you have uncommitted"):
        repo.merge()
    write(repo.top, {"a.txt": "a\n", ".git/info/exclude": "new.txt\n"})
    with pytest.raises(OrcuiError, match=r"new\.txt"):
        repo.merge()
    assert (repo.top / "new.txt").read_text() == "mine" and repo.titles() == ["Do t1"]


def test_merge_explains_a_conflict_and_changes_nothing(repo):
    head = repo.commit({"a.txt": "user\n"})
    with pytest.raises(RefusedError, match=r"(?s)conflicts.*a\.txt.*git merge orcui/main"):
        repo.merge()
    assert repo.git("rev-parse", "HEAD") == head and repo.git("status", "--porcelain") == ""


def test_merge_needs_a_branch_of_the_users(repo):
    repo.git("switch", TEAM)
    with pytest.raises(RefusedError, match="not on a branch of yours"):
        repo.merge()


def sign_with_ssh(repo, passphrase):
    key = repo.sandbox.root / "key"
    repo.sandbox.run("ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", key)
    write(repo.sandbox.root, {"signers": "test@example.invalid " + key.with_suffix(".pub").read_text()})
    repo.git("config", "gpg.format", "ssh")
    repo.git("config", "gpg.ssh.allowedSignersFile", repo.sandbox.root / "signers")
    repo.git("config", "user.signingKey", key)
    repo.git("config", "commit.gpgsign", "yes")


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_commits_are_signed_by_merge_and_not_before(repo):
    sign_with_ssh(repo, "")
    repo.lands("t2", {"b.txt": "2"})
    assert repo.git("log", "--format=%G?", f"main..{TEAM}").split() == ["N", "N"]
    assert repo.merge() == "Merged orcui/main into main: 3 files changed."
    assert repo.git("log", "-2", "--format=%G? %an %s").splitlines() == ["G Wörker Do t2", "G Wörker Do t1"]
    assert repo.dispatch()[0] == repo.git("rev-parse", "main")


@pytest.mark.slow
@pytest.mark.parametrize("program", ["ssh-keygen", "gpg"])
def test_a_locked_key_asks_nobody_and_changes_nothing(repo, monkeypatch, program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    prompt, asked = repo.sandbox.root / "prompt", repo.sandbox.root / "asked"
    prompt.write_text(f"#!/bin/sh\ntouch {asked}\n")
    prompt.chmod(0o700)
    if program == "gpg":
        (repo.sandbox.home / ".gnupg").mkdir(mode=0o700)
        write(repo.sandbox.home, {".gnupg/gpg-agent.conf": f"pinentry-program {prompt}\ndefault-cache-ttl 0\n"})
        make = ("--batch", "--pinentry-mode=loopback", "--passphrase=locked", "--quick-generate-key")
        repo.sandbox.run("gpg", *make, "Test <test@example.invalid>", "ed25519")
        repo.git("config", "commit.gpgsign", "true")
    else:
        sign_with_ssh(repo, "locked")
        monkeypatch.setenv("SSH_ASKPASS", str(prompt))
        monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")
    before = repo.git("for-each-ref")
    with pytest.raises(RefusedError, match=r"(?s)could not sign.*Nothing was changed"):
        repo.merge()
    assert not asked.exists() and repo.git("for-each-ref") == before and repo.git("status", "--porcelain") == ""

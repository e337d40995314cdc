"""Signing commits as the user's git would, except that a locked key fails where it would have prompted."""

from pathlib import Path

from orcui.git import changes, repo
from orcui.host.paths import Paths, write_private
from orcui.model.errors import RefusedError
from orcui.model.text import gist

# Git takes a program's name and no options for it.
_GPG_WITHOUT_PROMPT = '#!/bin/sh\nexec "$ORCUI_GPG" --batch --pinentry-mode error "$@"\n'


def is_wanted(checkout: Path) -> bool:
    # The last value is orcui's own, which turns signing off for every other command.
    return repo.git(checkout, "config", "--type=bool", "--get-all", "commit.gpgsign").split()[-2:-1] == ["true"]


def signed(paths: Paths, checkout: Path, commit: str, *parents: str) -> str:
    """A signed copy of the commit, on those parents."""
    wrapper = paths.state / "gpg-without-prompt"
    write_private(wrapper, _GPG_WITHOUT_PROMPT, 0o700)
    programs = repo.ask(checkout, "config", "--path", "--get-regexp", r"^gpg\.(openpgp\.)?program$")
    gpg = programs.splitlines()[-1].partition(" ")[2] if programs else "gpg"
    author, message = changes.authorship(checkout, commit)
    env = repo.identity(checkout) | author | {"ORCUI_GPG": gpg, "SSH_ASKPASS_REQUIRE": "never"}
    command = ("-c", f"gpg.program={wrapper}", "commit-tree", "-S", f"{commit}^{{tree}}", *repo.parent_flags(parents))
    done = repo.attempt(checkout, *command, env=env, stdin=message)
    if done.failed:
        raise RefusedError(
            f"commit.gpgsign is on, and git could not sign: {gist(done.err, 300).rstrip('.')}. Nothing was changed.\n"
            "orcui never asks for a passphrase. Unlock the key in ssh-agent or gpg-agent, then try again."
        )
    return done.out.strip()

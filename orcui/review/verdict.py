"""Having the reviewer read a candidate, and reading its verdict."""

import re
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import get_args

from msgspec.structs import replace

from orcui.core.verdict_prompt import fenced
from orcui.git import repo, snapshots
from orcui.git.copies import delete
from orcui.host.paths import Paths
from orcui.model.errors import OrcuiError
from orcui.model.receipt import Receipt, Verdict, VerdictWord
from orcui.model.secrets import Secrets
from orcui.model.settings import Settings
from orcui.model.text import plain
from orcui.model.work import Opinion, Work
from orcui.review.isolation import files_always_obeyed
from orcui.review.patch import patch
from orcui.review.reviewer import Reviewer, ask
from orcui.verify.checkout import borrow_plain
from orcui.verify.secret_shapes import masked

_WORDS: tuple[VerdictWord, ...] = get_args(VerdictWord)
_FIRST_LINE = re.compile(
    rf"(?:#+ )?[*_]*(?P<word>{'|'.join(_WORDS)})[*_]*(?:[.!]?[*_]*|(?: *[:–—]| +--?)[*_]*(?P<rest>.*))"
)
_LAST_WORD = "That was all the material. Now answer, with the verdict alone on the first line."


def opinion_on(
    paths: Paths,
    settings: Settings,
    who: Reviewer,
    work: Work,
    receipt: Receipt,
    prompt: str,
    secrets: Secrets,
    cancel: Event,
) -> Opinion:
    """The diff is added to the prompt. Raises as `ask` does."""

    def mask(text: str) -> str:
        return masked(secrets.mask(text))

    folder = paths.root if work.branch else Path(work.folder)
    if not folder.is_dir():
        raise OrcuiError(f"{folder} is gone, so there is nothing to review")
    top = repo.top_of(folder)
    objects = snapshots.objects(paths, top) if top and not work.branch else None
    obeyed = () if who.command else files_always_obeyed(who.kind)
    change = ""
    with ExitStack() as stack:
        folder = top or folder
        if top and receipt.base and receipt.commit:
            change = f"The change:\n{fenced('diff', patch(top, receipt.base, receipt.commit, mask, objects))}\n\n"
            if work.branch or obeyed:
                folder = stack.enter_context(borrow_plain(paths, top, receipt.commit, cancel, objects))
                for path in repo.names(top, "ls-tree", "-r", "--name-only", receipt.commit, env=objects):
                    if path.rpartition("/")[2].lower() in obeyed:
                        delete(folder / path)
        whole = f"{mask(prompt)}\n\nThe project's files are in {folder}.\n\n{change}{_LAST_WORD}"
        advice = ask(paths, settings, who, folder, whole, cancel, verdict=True)
    advice = replace(advice, text=mask(plain(advice.text)))
    return Opinion(read_verdict(advice.text, whole), advice)


def read_verdict(answer: str, prompt: str) -> Verdict | None:
    """Only the first line counts, and only if it is the reviewer's own choice of one verdict."""
    first, _, below = answer.strip().partition("\n")
    if not (found := _FIRST_LINE.fullmatch(first.strip())):
        return None
    word, rest = next(each for each in _WORDS if each == found["word"]), (found["rest"] or "").strip()
    second = _FIRST_LINE.fullmatch(below.strip().partition("\n")[0].strip())
    undecided = any(other in rest for other in _WORDS if other != word) or (second and second["word"] != word)
    # The bare word is in every prompt. More than that, word for word, is a copy of the material.
    echoed = (rest or below.strip()) and answer.strip() in prompt
    return None if undecided or echoed else Verdict(word, f"{rest}\n{below}".strip())

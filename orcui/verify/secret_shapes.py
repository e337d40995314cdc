"""Finding keys and tokens by their shape alone, with no entropy test and no network call."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from orcui.model.secrets import MASK

# Of detect-secrets' detectors, those whose shape ordinary code does not have.
_CERTAIN = (
    "AWS Access Key",
    "Azure Storage Account access key",
    "GitHub Token",
    "GitLab Token",
    "OpenAI Token",
    "PyPI Token",
    "SendGrid API Key",
    "Slack Token",
    "Square OAuth Secret",
    "Stripe Access Key",
)
_LIKELY = ("Discord Bot Token", "Mailchimp Access Key", "Telegram Bot Token")
# What it lacks, and an agent is likely to find in its own environment.
_OWN = {
    "Anthropic API key": r"sk-ant-[a-z]+\d\d-[\w-]{80,}",
    "GitHub Token": r"github_pat_\w{82}",
    "npm token": r"npm_[A-Za-z0-9]{36}",
}
_GOOGLE_KEY = r"AIza[\w-]{35}"  # only likely, since web apps publish theirs by design
# A key's heading alone is in any code that reads keys. The body may be in a string, with its line ends escaped.
_KEY_BODY = r"(?s:.{0,200}?)(?P<secret>[A-Za-z0-9+/]{60,}(?:[\s\\\"',#*>=+-]{1,40}[A-Za-z0-9+/]{20,})*)"
# Encoded data holds any short shape sooner or later, but seldom at the start of a word.
_WORD_START = re.compile(r"(?<![A-Za-z0-9])|(?<=\\n)|(?<=/bot)")
_WORD_REST = re.compile(r"[\w-]+")
_PLACEHOLDER = re.compile(r"(?i)example|your|dummy|placeholder|redacted|x{6}|0{8}|123456789|abcdefgh")


@dataclass(frozen=True)
class SecretMatch:
    name: str
    certain: bool
    start: int
    end: int


@cache
def _shapes() -> list[tuple[str, bool, re.Pattern[str]]]:
    # Late, since it brings in `requests`, which no other command should wait for.
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    detectors: dict[str, Any] = get_mapping_from_secret_type_to_class()

    def patterns(name: str) -> list[re.Pattern[str]]:
        return list(detectors[name]().denylist)

    headings = "|".join(each.pattern for each in patterns("Private Key"))
    return [
        ("private key", True, re.compile(rf"(?:{headings}|BEGIN ENCRYPTED PRIVATE KEY){_KEY_BODY}")),
        *((name, name in _CERTAIN, each) for name in (*_CERTAIN, *_LIKELY) for each in patterns(name)),
        *((name, True, re.compile(pattern)) for name, pattern in _OWN.items()),
        ("Google API key", False, re.compile(_GOOGLE_KEY)),
    ]


def secrets_in(text: str) -> Iterator[SecretMatch]:
    for name, certain, shape in _shapes():
        for found in shape.finditer(text):
            if "secret" in shape.groupindex:
                yield SecretMatch(name, certain, *found.span("secret"))
            elif _WORD_START.match(text, found.start()) and not _PLACEHOLDER.search(found[0]):
                rest = _WORD_REST.match(text, found.end())
                yield SecretMatch(name, certain, found.start(), rest.end() if rest else found.end())


def masked(text: str) -> str:
    for found in sorted({text[each.start : each.end] for each in secrets_in(text)}, key=len, reverse=True):
        text = text.replace(found, MASK)
    return text

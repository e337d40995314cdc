"""Making a forge's text fit to be given to an agent."""

import re

from orcui.model.text import plain

_CODE_OR_COMMENT = re.compile(r"(?ms)(^ *(```|~~~).*?^ *\2|`[^`\n]+`)|<!--.*?-->|^ {0,3}<!--.*")
_INVISIBLE = re.compile("[\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")


def for_agent(text: str) -> str:
    """Without invisible characters, and with no bare @, after which an agent's CLI would attach the file named."""
    return re.sub(r"(?<![\w\\])@(?=\S)", r"\\@", _INVISIBLE.sub("", plain(text))).strip()


def without_comments(markdown: str) -> str:
    """The page does not show them, so nobody has agreed to them."""
    return _CODE_OR_COMMENT.sub(lambda found: found[1] or "", markdown)

"""The text in the input box, and the keys that edit it."""

import re

_PLACEHOLDER = r"\[Pasted text #\d+(?: \+\d+ lines)?\]"
_FOLDED_LINES, _FOLDED_CHARS = 4, 800


class InputBox:
    def __init__(self) -> None:
        self.before = ""  # the cursor
        self.after = ""
        self._stash = ""
        self._pastes: dict[str, str] = {}

    @property
    def text(self) -> str:
        return self.before + self.after

    def paste(self, text: str) -> None:
        text = re.sub(r"\r\n?", "\n", text).replace("\t", "    ")
        text = re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x09\x0b-\x1f\x7f\u200b]", "", text)
        breaks = text.count("\n")
        if breaks + 1 >= _FOLDED_LINES or len(text) > _FOLDED_CHARS:
            label = f"[Pasted text #{len(self._pastes) + 1}{f' +{breaks} lines' if breaks else ''}]"
            self._pastes[label] = text
            text = label
        self.before += text

    def edit(self, key: str) -> None:
        match key:
            case "\x7f" | "\b":
                self.before = re.sub(rf"(?s)(?:{_PLACEHOLDER}|.)\Z", "", self.before, count=1)
            case "\x15":
                self.before = self.before[: self.before.rfind("\n") + 1]
            case "\x17":
                self.before = re.sub(r"\S*\s*\Z", "", self.before, count=1)
            case "\x0b":
                self.after = "".join(self.after.partition("\n")[1:])
            case "\x13":
                self._stash, self.before, self.after = self.text, self._stash, ""
            case "\x01" | "\x1b[H" | "\x1b[1~":
                self._move(self.before.rfind("\n") + 1)
            case "\x05" | "\x1b[F" | "\x1b[4~":
                self._move(len(self.before) + len(self.after.partition("\n")[0]))
            case "\x1b[D":
                self._move(max(0, len(self.before) - 1))
            case "\x1b[C":
                self._move(len(self.before) + 1)
            case _ if key == "\n" or key.isprintable():
                self.before += key

    def take(self) -> str:
        """Empty the box, and return its text as the model would get it."""

        def unfold(found: re.Match[str]) -> str:
            text = self._pastes.get(found[0])
            return found[0] if text is None else f'<pasted_content id="1">\n{text}\n</pasted_content>'

        text = re.sub(_PLACEHOLDER, unfold, self.text)
        self.before, self.after, self._stash = self._stash, "", ""
        return text.strip()

    def _move(self, to: int) -> None:
        text = self.text
        self.before, self.after = text[:to], text[to:]

"""The terminal's title, which Textual leaves alone."""

from collections.abc import Callable

_SAVE, _RESTORE = "\x1b[22;2t", "\x1b[23;2t"


class TerminalTitle:
    """It is written only when it changes, and the terminal gets its own back."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._shown: str | None = None

    def show(self, text: str) -> None:
        if text != self._shown:
            self._write(_SAVE * (self._shown is None) + f"\x1b]2;{text}\x1b\\")
            self._shown = text

    def forget(self) -> None:
        """Another program has the terminal, and may set a title."""
        self._shown = self._shown and ""

    def restore(self) -> None:
        if self._shown is not None:
            self._write(_RESTORE)
            self._shown = None

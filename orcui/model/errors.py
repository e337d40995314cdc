"""Faults that reach the user as a line or two, never as a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

ASK_HUMAN = "Ask with `orcui send human TEXT`."
HUMAN_ONLY = f"Only the human may do that. {ASK_HUMAN}"


class OrcuiError(Exception):
    """The message names the cause and, where there is one, the remedy."""

    exit_status = 1


class UsageError(OrcuiError):
    """Bad usage or bad configuration."""

    exit_status = 2


class PassingError(OrcuiError):
    """What stands in the way may be gone in a moment."""


class LimitedError(OrcuiError):
    """A usage limit stands in the way, until a known time."""

    def __init__(self, message: str, until: float) -> None:
        super().__init__(message)
        self.until = until


class RefusedError(OrcuiError):
    """A command that the present state, or its actor, does not allow."""


@contextmanager
def writing_state() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OrcuiError(f"Cannot write {error.filename or 'the state folder'}: {error.strerror}.") from None

"""Where an agent stands in waiting out a usage limit or an API error."""

from msgspec import Struct

_DAY_S = 86400


class Limits(Struct):
    retries: int = 0  # wake-ups since its last finished turn
    retry_at: float | None = None
    resets_time: float | None = None
    barred: bool = False  # its login is at its limit, though its own screen does not say so

    def note_reset(self, stated: float | None) -> None:
        # A limit that outlasts its reset names the same time of day again, which would read as tomorrow.
        known = self.resets_time
        if not (stated and known and self.retries and abs(stated - known - _DAY_S) <= 3660):
            self.resets_time = stated

    def wait_until(self, clock: float) -> None:
        self.retry_at = clock

    def count_retry(self) -> None:
        self.retries += 1

    def forgive_retries(self) -> None:
        self.retries = 0

    def clear(self) -> None:
        self.retries, self.retry_at, self.resets_time = 0, None, self.resets_time if self.barred else None

    def bar(self, until: float | None) -> None:
        self.barred, self.resets_time = True, until

    def lift_bar(self) -> None:
        self.barred = False

"""What a reviewer is told it is, and the errors when it gives no advice."""

from orcui.model.errors import OrcuiError
from orcui.model.text import gist

ROLE = "You are a read-only reviewer of another coding agent's work."


def no_review(cli: str, output: str) -> OrcuiError:
    return OrcuiError(f"{cli} gave no review: {gist(output) or 'it printed nothing'}")


def failed_review(cli: str, cause: str) -> OrcuiError:
    return OrcuiError(f"{cli}'s review failed: {gist(cause) or 'its answer was empty'}")

"""What the reviewer is told about a candidate."""

from orcui.model.digest import checksum
from orcui.model.receipt import Receipt
from orcui.model.receipt_text import check_line, doubt_line
from orcui.model.text import clip, plain

_LONGEST_TEXT = 12_000
_MOST_NAMES = 40


def fields(receipt: Receipt, task_text: str, reply: str) -> dict[str, str]:
    """For the prompt `verdict`. Each is empty where there is nothing to tell."""
    results = [f"The check: {check_line(receipt)}"]
    results += (f"Fails without the change, and passes with it: {name}" for name in receipt.proven_by[:_MOST_NAMES])
    if receipt.untested:
        results.append("The check loads none of the changed source.")
    texts = {
        "task": task_text,
        "reply": reply,
        "results": "\n".join([*results, *receipt.notes]),
        "doubts": "\n".join(map(doubt_line, receipt.doubts)),
        "old_failures": "\n".join(receipt.old_failures[:_MOST_NAMES]),
    }
    shown = {name: fenced(name, clip(plain(text), _LONGEST_TEXT)) for name, text in texts.items()}
    return shown | {"turned_green": "It turns a red check green with no new test" if receipt.turned_green else ""}


def fenced(name: str, text: str) -> str:
    """The tag holds a digest of the text, so the text cannot hold the tag."""
    tag = f"{name}-{checksum(text)}"
    return f"<{tag}>\n{text.rstrip()}\n</{tag}>" if text.strip() else ""

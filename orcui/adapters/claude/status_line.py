"""Claude Code's status line command: `status_line.py GAUGES_FILE [THE_USERS_COMMAND]`.

The CLI tells its cost and its share of the context and of the week to this command alone. It runs often, and outside
orcui's environment, so it imports only from the standard library.
"""

import json
import os
import sys
from typing import Any


def gauges(status: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    total = status.get("cost", {}).get("total_cost_usd", 0)
    # The CLI's total starts from a resumed conversation's, and from nothing again in a new one.
    same = before.get("conversation") in (None, status.get("session_id"))
    counted = before.get("total", total) if same else 0
    return {
        "conversation": status.get("session_id"),
        "transcript": status.get("transcript_path"),
        "total": total,
        "cost_usd": before.get("cost_usd", 0) + max(total - counted, 0),
        "context_percent": status.get("context_window", {}).get("used_percentage"),
        "weekly_percent": status.get("rate_limits", {}).get("seven_day", {}).get("used_percentage"),
    }


def save(path: str, status: bytes) -> None:
    with open(path, "rb") as file:
        fresh = gauges(json.loads(status), json.load(file))
    with open(f"{path}.{os.getpid()}", "w") as draft:
        json.dump(fresh, draft)
    os.replace(draft.name, path)


def main(path: str, command: str = "") -> int:
    status = sys.stdin.buffer.read()
    try:
        save(path, status)
    except (OSError, ValueError, AttributeError, TypeError) as error:
        print(f"orcui cannot save {path}: {error}", file=sys.stderr)
    if not command:
        return 0
    import subprocess  # it doubles the time to start

    return subprocess.run(command, shell=True, input=status, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

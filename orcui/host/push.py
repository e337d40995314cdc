"""A program that sends one apprise notification, given as JSON on stdin.

In a process of its own, a hung service can be killed, and apprise's memory and log lines stay out of the engine.
"""

import json
import sys

NO_APPRISE, BAD_URL, NOT_SENT = 3, 4, 5


def main() -> int:
    try:
        import apprise
    except ImportError:
        return NO_APPRISE
    url, title, body = json.load(sys.stdin)
    services = apprise.Apprise()
    if not services.add(url):
        return BAD_URL
    return 0 if services.notify(title=title, body=body or title, body_format=apprise.NotifyFormat.TEXT) else NOT_SENT


if __name__ == "__main__":
    sys.exit(main())

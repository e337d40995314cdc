"""Reading a file that may or may not be there.

Apart from files.py, since an engine of release 1 that still runs has its own of that, and loads today's adapters.
"""

from pathlib import Path


def text_in(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", errors="replace")
    except OSError:
        return ""

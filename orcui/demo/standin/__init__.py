"""A scripted imitation of Claude Code, for the demo, the tests and the benchmark. script.py has the script format.

It uses little of the standard library and nothing else, because the benchmark runs 500 of it.
"""

import os
import sys


def command(script: str | os.PathLike[str]) -> list[str]:
    """The `command` of an agent of kind `claude` that plays this script."""
    program = os.path.join(os.path.dirname(os.path.abspath(__file__)), "claude")
    return [sys.executable, "-IS", program, f"--script={os.path.abspath(script)}"]

"""Run by the project's own Python as it starts, and so written for any version of it.

PYTHONPATH alone puts a checkout first, but a module deleted from it would still be found in the installed one.
"""

import contextlib
import os
import sys


def _move(old: str, new: str) -> None:
    def inside(path: str) -> bool:
        return (path + os.sep).startswith(old + os.sep)

    sys.path[:] = [path for path in sys.path if path != old]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({key: new + path[len(old) :] for key, path in mapping.items() if inside(path)})


_folders = os.environ.get("ORCUI_MOVED", "").split(os.pathsep)
for _at in range(1, len(_folders), 2):
    _move(_folders[_at - 1], _folders[_at])

# The environment may have a module of this name too.
sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
_this = sys.modules.pop(__name__)
with contextlib.suppress(ImportError):
    __import__(__name__)
sys.modules.setdefault(__name__, _this)

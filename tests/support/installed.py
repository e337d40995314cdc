"""Lending a sandbox one of the real CLIs."""

import os
import shutil


def lend(sandbox, name, api):
    """Put that CLI alone on the sandbox's PATH, with the scripted API as a proxy that refuses every other host."""
    program = shutil.which(name)
    assert program, f"{name} is not on the PATH: run real tests through .ci/offline"
    folder = sandbox.root / f"{name}-bin"
    folder.mkdir()
    (folder / name).symlink_to(os.path.realpath(program))
    sandbox.env |= {
        "PATH": f"{folder}{os.pathsep}{sandbox.env['PATH']}",
        "HTTPS_PROXY": api.url,
        "NO_PROXY": "127.0.0.1",
    }

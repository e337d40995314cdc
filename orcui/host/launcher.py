"""The first program in an agent's pane: `python -I -S launcher.py FILE`.

It takes the command, folder and environment from a private file, so that no shell reads them, no `ps` shows them, and
the tmux server's old environment plays no part. It uses the standard library alone.
"""

import json
import os
import signal
import sys

_FROM_TMUX = ("TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION")


def _become(argv: list[str], env: dict[str, str]) -> None:
    for number in (signal.SIGPIPE, signal.SIGINT, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvpe(argv[0], argv, env)


def main(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        launch = json.load(file)
    os.unlink(path)
    env = {key: value for key, value in launch["env"].items() if key not in _FROM_TMUX}
    env.update({key: os.environ[key] for key in _FROM_TMUX if key in os.environ}, PWD=launch["cwd"])
    os.chdir(launch["cwd"])
    if launch["shell"] and (child := os.fork()):
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.waitpid(child, 0)
        _become(launch["shell"], {key: value for key, value in env.items() if not key.startswith("ORCUI_")})
    _become(launch["argv"], env)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except OSError as error:
        sys.exit(f"orcui could not start the agent: {error}")

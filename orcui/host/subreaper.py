"""Runs a command, and then ends all that it started. A program for Linux: subreaper.py PARENT_PID MARK COMMAND...

The kernel hands it each orphan among its descendants, so none gets away by a new session, a double fork or a cleared
environment. It ends them also at a SIGTERM, and when its parent dies. It imports little, as it starts with each check.
"""

import ctypes
import os
import signal
import sys

_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36
_AWAITED = {signal.SIGCHLD, signal.SIGTERM}


def main(parent: str, mark: str, *argv: str) -> int:
    signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
    prctl = ctypes.CDLL(None).prctl
    prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM, 0, 0, 0)
    if os.getppid() != int(parent):
        return 1
    with open("/proc/self/environ", "rb") as given:  # Python may have changed the locale in its own copy
        env = dict(each.split(b"=", 1) for each in given.read().split(b"\0") if b"=" in each[1:])
    env[mark.encode()] = b"1"
    try:
        restored = (signal.SIGPIPE, signal.SIGXFSZ)
        child = os.posix_spawnp(argv[0], argv, env, setsid=True, setsigmask=(), setsigdef=restored)
    except OSError as error:
        print(f"Cannot run {argv[0]}: {error.strerror}.", file=sys.stderr)
        return 127
    status = _wait(child)
    _end_children()
    return 128 - status if status < 0 else status


def _wait(child: int) -> int:
    while signal.sigwait(_AWAITED) == signal.SIGCHLD:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child:
                return os.waitstatus_to_exitcode(ended[1])
    return -signal.SIGKILL


def _end_children() -> None:
    """The children of each become ours in turn. One that is another user's, as after sudo, cannot be ended."""
    try:
        while True:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
            if not (killed := [int(name) for name in os.listdir("/proc") if name.isdigit() and _kill_if_ours(name)]):
                return
            for pid in killed:
                os.waitpid(pid, 0)
    except ChildProcessError:
        return


def _kill_if_ours(pid: str) -> bool:
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) != os.getpid():
                return False
        os.kill(int(pid), signal.SIGKILL)
    except (OSError, IndexError):
        return False
    return True


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

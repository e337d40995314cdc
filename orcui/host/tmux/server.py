"""libtmux's server, with a timeout on every call, and the sessions and windows that agents get."""

import os
import re
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from libtmux import Server, Window
from libtmux.common import tmux_cmd

from orcui.host.paths import private
from orcui.host.tmux.connection import Connection, NoServerError, TmuxError
from orcui.host.tmux.script import PLACEHOLDER, line, literal

WIDTH, HEIGHT = "160", "48"
_NAME_TRIES = 5


class TmuxOutput(tmux_cmd):
    """Of a command that has run. libtmux's own class would run it, with no timeout."""

    def __init__(self, text: str) -> None:
        self.text, self.stderr, self.returncode = text, [], 0

    @cached_property
    def stdout(self) -> list[str]:  # type: ignore[override]  # made only when asked for, since a poll has no use for it
        return self.text.removesuffix("\n").split("\n") if self.text else []


class TimedServer(Server):
    """A call that fails raises TmuxError, where libtmux would say that there is nothing.

    libtmux's listings, and so its `new_session` and `new_window`, go round `cmd`: they hang on a frozen server and fail
    in a C locale. They are given no program to run, so that a use of one fails at once.
    """

    def __init__(self, connection: Connection) -> None:
        super().__init__(socket_path=connection.socket, tmux_bin=os.devnull)
        self._connection = connection

    def cmd(  # type: ignore[override]  # libtmux also declares it as an attribute
        self, cmd: str, *args: Any, target: str | int | None = None, script: str = "", strict: bool = True
    ) -> TmuxOutput:
        words = map(str, args if target is None else ("-t", target, *args))
        return TmuxOutput(self._connection.call(cmd, *words, script=script, strict=strict))

    def _session_for(self, wanted: str, owner: str) -> tuple[str, bool]:
        """That name, or the first numbered one that no other project uses; and whether it exists.

        A session bears its owner. Those of release 1 do not, but the tags of their panes begin with it.
        """
        try:
            rows = self.cmd("list-panes", "-a", "-F", "#{@orcui_owner}\t#{@orcui}\t#S").stdout
        except TmuxError as error:
            if not isinstance(error, NoServerError) and "no current target" not in str(error):
                raise
            rows = []
        owners: dict[str, set[str]] = {}
        for its, tag, session in (row.split("\t", 2) for row in rows):
            owners.setdefault(session, set()).update(filter(None, (its, tag.rpartition(":")[0])))
        names = [wanted, *(f"{wanted}-{number}" for number in range(2, len(owners) + 3))]
        free = [name for name in names if owners.get(name, set()) <= {owner}]
        chosen = next((name for name in free if owners.get(name)), free[0])
        return chosen, chosen in owners

    def add_window(self, session_name: str, name: str, owner: str) -> Window:
        """A window that runs the placeholder, in the owner's session, which is made if it is not there."""
        private(Path(self._connection.socket).parent)
        for _ in range(_NAME_TRIES):
            try:
                return self._add_window(*self._session_for(session_name, owner), name, owner)
            except TmuxError as error:
                if "duplicate session" not in str(error):  # else another project has just taken the name
                    raise
        raise TmuxError(f"tmux made no session for {name}.")

    def _add_window(self, session_name: str, exists: bool, name: str, owner: str) -> Window:
        place: tuple[str, ...] = ("new-window", "-t", f"={session_name}:")
        if not exists:
            place = ("new-session", "-s", literal(session_name), "-x", WIDTH, "-y", HEIGHT)
        mark = os.urandom(8).hex()  # the output may also hold what `.tmux.conf` printed
        form = f"{mark} #{{window_id}} #{{pane_id}} #{{window_width}} #{{window_height}} "
        lines = [
            line(*place, "-d", "-P", "-F", form, "-n", literal(name), "--", *PLACEHOLDER),
            line("set", "-t", f"={session_name}:", "destroy-unattached", "off"),
            line("set", "-oq", "-t", f"={session_name}:", "@orcui_owner", owner),
        ]
        if self._crashes_on_new_window():  # one script lifts the option and restores it
            lines = ["set -gw window-size latest", *lines, "set -gw window-size manual"]
        made = re.search(rf"{mark} (@\d+) (%\d+) (\d+) (\d+) ", self._start(*lines).text)
        if not made:
            raise TmuxError(f"tmux made no window for {name}.")
        window = Window(server=self, window_id=made[1], pane_id=made[2])
        if made.group(3, 4) != (WIDTH, HEIGHT):  # 3.2a ignores the size, and others take that of any attached terminal
            window.cmd("resize-window", "-x", WIDTH, "-y", HEIGHT)
            window.unset_option("window-size")  # or it would not fit itself to a human who attaches
        return window

    def _crashes_on_new_window(self) -> bool:
        """As tmux 3.3 to 3.6 do while `window-size` is `manual`."""
        facts = self._start("show -gw window-size", "display -p 'version #{version}'").stdout
        return "window-size manual" in facts and any("version 3.3" <= fact < "version 3.7" for fact in facts)

    def _start(self, *lines: str) -> TmuxOutput:
        """Run a script, first starting the server if there is none."""
        start = partial(self.cmd, "start-server", ";", "source-file", "-", script="\n".join(lines) + "\n")
        try:
            return start()
        except TmuxError as error:
            if "server exited unexpectedly" not in str(error):
                raise
        return start()  # a server with no session leaves after its last client, and may do so as the next arrives

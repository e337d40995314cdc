"""The one place that calls tmux. Importing this does not import libtmux, which is slow to load."""

from orcui.host.tmux.connection import NoServerError, NoTmuxError, TmuxError, socket_path
from orcui.host.tmux.listing import Pane, Place
from orcui.host.tmux.panes import Tmux
from orcui.host.tmux.script import PLACEHOLDER

__all__ = ["PLACEHOLDER", "NoServerError", "NoTmuxError", "Pane", "Place", "Tmux", "TmuxError", "socket_path"]

"""Make docs/demo.svg: run `orcui demo` in a private tmux server, and capture its screen while a standby takes over."""

import io
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI, TerminalTheme
from rich.text import Text

COLUMNS, ROWS = 140, 40
PATIENCE_S = 180
PICTURE = Path(__file__).parents[1] / "docs" / "demo.svg"


def capture(folder: str) -> str:
    def tmux(*args: str) -> str:
        argv = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/tmux", *args]
        return subprocess.run(argv, check=True, capture_output=True, encoding="utf-8").stdout

    def wait_for(pattern: str) -> str:
        deadline = time.monotonic() + PATIENCE_S
        while not re.search(pattern, Text.from_ansi(screen := tmux("capture-pane", "-epN")).plain, re.DOTALL):
            if time.monotonic() > deadline:
                sys.exit(f"The demo never showed {pattern!r}. Its screen:\n{screen}")
            time.sleep(0.1)
        return screen

    demo = ["env", "-u", "NO_COLOR", "COLORTERM=truecolor", sys.executable, "-m", "orcui", "demo"]
    tmux("new", "-d", "-x", str(COLUMNS), "-y", str(ROWS), shlex.join(demo))
    try:
        wait_for("★ perm-backend")
        tmux("send", "j", "j", "j")
        return wait_for(r"\A(?=.*Read\(price.py\))(?=.*▌★ standby[^\n]*● busy).*1 needs you.*back in")
    finally:
        tmux("kill-server")


def picture(screen: str, title: str = "orcui demo") -> str:
    console = Console(file=io.StringIO(), record=True, width=COLUMNS, color_system="truecolor")
    console.print(Text.from_ansi(screen.rstrip("\n")), no_wrap=True, crop=True)
    palette = [MONOKAI.ansi_colors[number] for number in range(16)]
    frame = TerminalTheme((20, 22, 30), (215, 218, 230), palette[:8], palette[8:])
    svg = console.export_svg(title=title, theme=frame)
    # A README's image cannot load a font, so name those that readers have.
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)  # or some viewers drop the indents
    return svg.replace("Fira Code,", "Menlo, DejaVu Sans Mono, Consolas,")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        PICTURE.write_text(picture(capture(scratch)), "utf-8")
    print(f"Wrote {PICTURE}.")

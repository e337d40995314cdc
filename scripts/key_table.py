"""Write the table of actions into docs/keys.md."""

import re
from pathlib import Path

from orcui.ui.actions import key_table

page = Path(__file__).parents[1] / "docs/keys.md"
page.write_text(re.sub(r"(?m)^\| Keys \|.*\n(\|.*\n)+", lambda _: key_table() + "\n", page.read_text()))

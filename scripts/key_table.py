"""Write the tables of keys into docs/keys.md and docs/review.md."""

import re
from pathlib import Path

from orcui.ui import actions
from orcui.ui.review import bindings

for name, table in (("keys", actions.key_table()), ("review", bindings.key_table())):
    page = Path(__file__).parents[1] / f"docs/{name}.md"
    before, after = re.split(r"(?m)^\| Keys \|.*\n(?:\|.*\n)+", page.read_text())
    page.write_text(f"{before}{table}\n{after}")

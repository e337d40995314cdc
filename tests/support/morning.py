"""A night's work in a small shop, done by two stand-ins under the real engine, for a review to open on."""

import sys

from tests.support.repository import write

CHECK = "python -m unittest"
CART = '''"""What an order costs."""

SHIPPING = 4.90


def subtotal(lines):
    return sum(price * count for price, count in lines)


def total(lines, tax):
    return int(subtotal(lines) * (1 + tax) * 100) / 100
'''
REFUND = '''"""What a customer gets back."""

from cart import subtotal


def refund(lines, returned):
    """For the lines at those places in the order."""
    return subtotal([lines[at] for at in returned])
'''
TEST_REFUND = """import unittest

from refund import refund

ORDER = [(20, 1), (5, 2)]


class Refunds(unittest.TestCase):
    def test_one_line(self):
        self.assertEqual(refund(ORDER, [1]), 10)

    def test_whole_order(self):
        self.assertEqual(refund(ORDER, [0, 1]), 30)
"""
STOCK = "def left(stock, sold):\n    return stock - sold\n"
REVIEWER = """import sys
prompt = sys.stdin.read()
if "Refund the shipping" in prompt:
    print("NEEDS HUMAN\\nThe skipped test says that shipping is not refunded. Someone should confirm the new rule.")
else:
    print("APPROVE\\nThe note marks later work, and what was asked is done.")
"""


def _test(module, call, expected):
    head = f"import unittest\n\nfrom {module} import *\n\n\nclass Test(unittest.TestCase):\n"
    return f"{head}    def test_{module}(self):\n        self.assertEqual({call}, {expected})\n"


# Each one's text, the files that its worker writes, and its report. All but the last land.
TASKS = [
    (
        "Round the total once, after tax",
        {
            "cart.py": CART.replace(
                "int(subtotal(lines) * (1 + tax) * 100) / 100", "round(subtotal(lines) * (1 + tax), 2)"
            ),
            "test_cart.py": _test("cart", "total([(9.99, 1)], 0.2)", 11.99),
        },
        "total() rounds to the nearest cent.",
    ),
    (
        "Never sell more than is in stock",
        {
            "stock.py": "def left(stock, sold):\n    return max(0, stock - sold)\n\n\n"
            "def reserve(item):\n    raise NotImplementedError\n",
            "test_stock.py": _test("stock", "left(1, 2)", 0),
        },
        "Stock stops at zero.",
    ),
    ("Describe the checkout in the README", {"README.md": "# Shop\n\nThe total includes tax.\n"}, "One paragraph."),
    (
        "Export orders as CSV",
        {"export.py": "def row(order):\n    return ','.join(map(str, order))\n"},
        "See export.py.",
    ),
    (
        "Show prices in euros",
        {
            "price.py": "def price(amount):\n    return format(amount, '.2f') + ' €'\n",
            "test_price.py": _test("price", "price(5)", '"5.00 €"'),
        },
        "price() adds the sign.",
    ),
    (
        "Refund the shipping with a whole order\nA customer who returns everything gets the shipping back too.",
        {
            "refund.py": REFUND.replace("import subtotal", "import SHIPPING, subtotal").replace(
                "    return subtotal([lines[at] for at in returned])",
                "    shipping = SHIPPING if len(returned) == len(lines) else 0\n"
                "    return subtotal([lines[at] for at in returned]) + shipping",
            ),
            "test_refund.py": TEST_REFUND.replace(
                "    def test_whole", '    @unittest.skip("out of date")\n    def test_whole'
            ),
        },
        "Whole orders get their shipping back.",
    ),
]


def work_the_night(crew, count):
    """The first `count` tasks. A worker that is given one again stays busy on it."""
    box = crew.box
    files = {"cart.py": CART, "refund.py": REFUND, "test_refund.py": TEST_REFUND, "stock.py": STOCK}
    write(box.project, files | {".gitignore": "__pycache__/\n"})
    rules = [{"match": "rejected", "turns": [{"until": "never"}]}]
    for number, (_, written, report) in enumerate(TASKS, 1):
        turn = [{"write": written}, {"run": ["orcui", "task", "done", f"t{number}", report]}, {"reply": report}]
        rules.append({"match": rf"\[TASK\] t{number}\b", "turns": [turn]})
    for name in ("ann", "bob"):
        crew.stand_in(name, {"on": rules}, worktree=True)
    crew.save(check=CHECK, review={"command": [sys.executable, "-IS", "-c", REVIEWER]})
    box.git("init", "-q")
    box.git("add", "-A")
    box.git("commit", "-qm", "Start the shop")
    for text, _, _ in TASKS[:count]:
        crew.orcui("task", "add", text)
    crew.start()
    crew.until(lambda: all(not task.open or task.needs_human for task in crew.state.tasks.values()), "the night", 300)

"""`python -m scripts.review_screenshot` makes docs/review.svg: the review of a night that stand-ins have worked."""

from contextlib import closing

from scripts.screenshot import COLUMNS, PICTURE, picture
from tests.support.crew import Crew
from tests.support.morning import TASKS, work_the_night
from tests.support.sandbox import Sandbox
from tests.ui.terminal import Terminal

ROWS = 42


def capture() -> str:
    with closing(Sandbox()) as box:
        work_the_night(crew := Crew(box), len(TASKS))
        crew.orcui("task", "keep", "t3", "t5")
        review = Terminal(box, "review", size=(COLUMNS, ROWS), env=["COLORTERM=truecolor"])
        review.sees("2 kept", "Doubt,", "supervising")
        return str(review.tmux("capture-pane", "-epN", "-t", review.pane))


if __name__ == "__main__":
    (target := PICTURE.with_name("review.svg")).write_text(picture(capture(), "orcui review"), "utf-8")
    print(f"Wrote {target}.")

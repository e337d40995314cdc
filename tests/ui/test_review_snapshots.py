"""How the review looks. After a change that is meant, run this file with -m '' --snapshot-update."""

import pytest
from msgspec.structs import replace

from orcui.client.preferences import load_preferences
from tests.ui.finished import MorningReader, ReviewDriver, review_app

pytestmark = pytest.mark.slow
SCENES = {
    "list": ((80, 24), "dark", ""),
    "doubt": ((80, 24), "light", "enter d"),
    "wide": ((170, 48), "dark", "d"),
    "phone": ((40, 36), "dark", ""),
}


@pytest.mark.parametrize("scene", SCENES)
def test_review(snap_compare, scene):
    size, theme, keys = SCENES[scene]

    async def prepare(pilot):
        review = ReviewDriver(pilot)
        await review.read()
        await review.press(*keys.split())
        await review.loses("reading")

    app, _ = review_app(MorningReader(), preferences=replace(load_preferences(), theme=theme))
    assert snap_compare(app, terminal_size=size, run_before=prepare)

"""The versions that `.ci/run` installs, through every scene. `scripts/journey.py` runs the same on any other."""

import pytest

from tests.support.journey import journey, scenes_of

pytestmark = pytest.mark.real


@pytest.mark.timeout(600)
@pytest.mark.parametrize("kind", ["claude", "codex", "gemini"])
def test_a_worker_gets_through_the_scenes_of_a_night(kind):
    with journey(kind) as trip:
        for scene in scenes_of(kind):
            trip.play(scene)
        assert {task.status for task in trip.state.tasks.values()} == {"done"}

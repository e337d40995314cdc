"""Run the real engine with one version of an agent CLI through the scenes of a night, against a scripted API.

    .ci/offline python scripts/journey.py codex ~/codex-0.150.0/node_modules/.bin/codex

A whole run renews that version's recording, its results in orcui/adapters/tried.json and its row in docs/versions.md.
"""

import argparse
import os
import sys
import time
import traceback
from pathlib import Path
from threading import Event

sys.path.insert(0, str(Path(__file__).parents[1]))
from orcui.adapters import CLIS
from orcui.adapters.support import ask
from tests.support import journey_records
from tests.support.journey import SCENES, journey, scenes_of


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=CLIS)
    parser.add_argument("program", type=Path, help="its executable, which is named as the kind is")
    parser.add_argument("--scene", action="append", choices=SCENES, help="play only these, and save no results")
    parser.add_argument("--patience", type=float, default=60, help="seconds to wait for each step")
    parser.add_argument("--record", type=Path, help="also write the recording here, even if a scene fails")
    given = parser.parse_args()
    if os.environ.get("ORCUI_TEST_OFFLINE") != "1":
        parser.error("run it through .ci/offline, so that the CLI can reach no network")
    if given.program.name != given.kind or not os.access(given.program, os.X_OK):
        parser.error(f"{given.program} is not an executable named {given.kind}")
    os.environ["PATH"] = f"{given.program.absolute().parent}{os.pathsep}{os.environ['PATH']}"

    passed, recording, support = {}, "", None
    left = [scene for scene in scenes_of(given.kind) if scene in (given.scene or SCENES)]
    while left:  # after a failure, the rest are played with a new agent
        with journey(given.kind, given.patience) as trip:
            support = support or ask([given.kind], (), trip.box.project, trip.box.env, Event())
            while left and play(trip, left.pop(0), passed):
                pass
            if not trip.started:
                passed |= dict.fromkeys(left, False)
                left = []
            recording += journey_records.recording(trip, support)
    if given.record:
        given.record.write_text(recording)
    if not given.scene:
        journey_records.save(given.kind, support.version, passed, recording)
    return not all(passed.values())


def play(trip, scene, passed):
    began = time.monotonic()
    try:
        trip.play(scene)
        passed[scene] = True
    except AssertionError:
        traceback.print_exc()
        passed[scene] = False
    print(f"{scene}: {'passed' if passed[scene] else 'FAILED'} in {time.monotonic() - began:.1f} s", flush=True)
    return passed[scene]


if __name__ == "__main__":
    sys.exit(main())

"""What a journey leaves behind: its recording, its results, and the manual's table of them."""

import json
import os
import re
import shutil
import socket
import sys
from pathlib import Path

from orcui.adapters import CLIS, tried
from orcui.adapters.support import ordered
from orcui.cli.bundle import clipped
from tests.support.journey import SCENES
from tests.support.sandbox import REPO

FOLDER = REPO / "tests/samples/journeys"
MANUAL = REPO / "docs/versions.md"
_TABLE = re.compile(r"^\| Kind \| Version \|.*?\n\n", re.MULTILINE | re.DOTALL)
_LONGEST_ROW = 2000
_INSTRUCTIONS = re.compile(r'"role": ?"developer"|"type": ?"(attachment|world_state|turn_context)"')  # the CLI's own


def recording(trip, support):
    """Rows of JSON: the options in the CLI's help, each distinct screen, and the rows of each transcript."""
    frames = {each["screen"]: {"kind": trip.kind, "version": support.version, **each} for each in trip.frames}
    rows = [{"options": support.options}, *frames.values()]
    for number, text in enumerate(trip.transcripts.values()):
        lines = (line for line in text.split("\n")[:-1] if not _INSTRUCTIONS.search(line))
        short = ({"transcript": number, "row": clipped(json.loads(line))} for line in lines)
        rows += [row for row in short if len(json.dumps(row)) <= _LONGEST_ROW]
    return _anonymous("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), trip)


def _anonymous(text, trip):
    """The scratch folder keeps its length, so that screens keep their shape."""
    scratch = trip.box.root.name
    names = {
        scratch: "scratch".ljust(len(scratch), "0"),
        str(Path(shutil.which(trip.kind)).resolve().parent): "/opt/cli",
        os.path.dirname(sys.executable): "/opt/python",
        str(REPO): "/opt/orcui",
        f'"title": "{socket.gethostname()}"': '"title": "box"',
    }
    for ours, neutral in names.items():
        text = text.replace(ours, neutral)
    return text


def recordings():
    """By kind and version."""
    files = sorted(FOLDER.glob("*.jsonl"))
    return {tuple(file.stem.split("-")): [*map(json.loads, file.read_bytes().splitlines())] for file in files}


def save(kind, version, passed, recording):
    """The recording is kept only if all went well: after a failure, the script does not know what a screen shows."""
    file = FOLDER / f"{kind}-{version}.jsonl"
    if all(passed.values()):
        file.write_text(recording)
    else:
        file.unlink(missing_ok=True)
    results = json.loads(tried.FILE.read_text())
    results.setdefault(kind, {})[version] = passed
    results[kind] = {each: results[kind][each] for each in sorted(results[kind], key=ordered)}
    results = {each: results[each] for each in CLIS if each in results}
    tried.FILE.write_text(json.dumps(results, indent=1) + "\n")
    MANUAL.write_text(_TABLE.sub(table(results) + "\n", MANUAL.read_text()))


def table(results):
    words = {True: "passed", False: "**failed**", None: "n/a"}
    rows = [["Kind", "Version", *(scene.capitalize() for scene in SCENES)]]
    for kind, versions in results.items():
        for version, passed in versions.items():
            rows.append([f"`{kind}`", version, *(words[passed.get(each)] for each in SCENES)])
    head, *body = (f"| {' | '.join(row)} |\n" for row in rows)
    return "".join([head, "|---" * len(rows[0]) + "|\n", *body])

"""The one file that a reset, a replacement and a compaction leave for whoever comes next."""

import json
from contextlib import suppress
from pathlib import Path

from orcui.engine.context import Context
from orcui.engine.masked_copy import copy_masked
from orcui.git import repo
from orcui.host.paths import write_private
from orcui.model.durations import moment
from orcui.model.effect import WriteArtifact
from orcui.model.errors import OrcuiError
from orcui.model.text import last_lines

OUTPUT_LINES = 50
FORMAT = 1


def _iso(time: float) -> str:
    return moment(time).isoformat(timespec="seconds")


def write_artifact(effect: WriteArtifact, ctx: Context) -> str:
    host, target = ctx.host, effect.target
    stamp = f"{moment(effect.time):%Y%m%d-%H%M%S-%f}"[:-3]
    path = host.paths.artifacts / target.name / f"{stamp}-g{target.generation}.json"
    secrets = ctx.secrets(target.spec)

    screen, branch, modified, archive = "", None, list[str](), None
    with suppress(OrcuiError):  # an artifact with less in it is better than none
        if pane := host.tmux.find(target.tag):
            screen = next((each.screen for each in host.tmux.capture([pane.id], OUTPUT_LINES, target.tag).values()), "")
    with suppress(OrcuiError):
        branch, modified = repo.describe(Path(target.folder)) if target.folder else (None, [])
    output = secrets.mask_screen("\n".join(last_lines(screen, OUTPUT_LINES))).splitlines()
    if target.transcript and Path(target.transcript).is_file():
        with suppress(OSError):
            copy_masked(Path(target.transcript), copy := path.with_suffix(".conversation.jsonl"), secrets)
            archive = copy
    facts = {
        "format": FORMAT,
        "agent": target.name,
        "generation": target.generation,
        "reason": effect.reason,
        "time": _iso(effect.time),
        "task": effect.task,
        "folder": target.folder,
        "branch": branch,
        "modified_files": modified,
        "output": output,
        "last_reply": effect.last_reply,
        "notes": [{"time": _iso(note.time), "text": note.text} for note in effect.notes],
        "conversation": str(archive) if archive else None,
    }
    write_private(path, secrets.mask_json(json.dumps(facts, indent=2, ensure_ascii=False)) + "\n")
    return str(path)

"""The records of format 1, as today's. Readers pass them through here until an engine has migrated the store."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec import json

Record = dict[str, Any]
Row = tuple[str, str, str]

_STEPS = ("Prepare", "Verify", "Integrate", "Land", "Shelve")
_GROUPS = {
    "lifecycle": """want stays_down cycle generation started_at folder in_shell deep artifact restarts_at
        restarts_since_done tasks_since_start""",
    "observed": """pane process seen since since_time session cursor clean_exit own_draft human_time output_mark
        files_mark active_at surveyed_at tallied_at tallied_as""",
    "conversation": """turns excused turns_since_start:finished_turns last_reply silent awaits_background heard
        last_sent interrupting preface question chatter notes ladder setback""",
    "limits": "retries retry_at resets_time",
    "compaction": """compact_for:wanted_by compacting_at:began_at compact_sent_at:sent_at compactions:count
        turns_since_compaction:turns_since""",
}


def upgraded(rows: Sequence[Row]) -> list[Row]:
    records: dict[str, dict[str, Record]] = defaultdict(dict)
    for kind, id, data in rows:
        records[kind][id] = json.decode(data)
    _restart_steps(records)
    holders = {agent["task"]: agent for agent in records["agents"].values() if agent["task"]}
    closed: dict[str, Counter[str]] = defaultdict(Counter)
    for task in records["tasks"].values():
        holder = holders.get(task["id"])
        task["phase"] = {"worker": task["assignee"], **_phase(task, holder)}
        task["ladder"]["returns"] = {"gate": task["refusals"]}
        task |= _evidence(task)
        if task["status"] in ("done", "cancelled"):
            closed[task["team"]][task["status"]] += 1
    for name, team in records["teams"].items():
        team["closed"] = closed[name]
    for agent in records["agents"].values():
        _group(agent, records["tasks"].get(agent["task"]))
    return [(kind, id, json.encode(each).decode()) for kind, by_id in records.items() for id, each in by_id.items()]


def _restart_steps(records: dict[str, dict[str, Record]]) -> None:
    """Format 1's steps are not today's. Each that was cut off is dropped, and the rules begin today's in its place."""
    judging = {
        name for name, agent in records["agents"].items() if (agent["setback"] or {}).get("cause") == "old failures"
    }
    for name in judging:
        records["agents"][name]["setback"] = None
    for id, job in list(records["jobs"].items()):
        if job["effect"]["type"] in _STEPS or (job["effect"]["type"] == "Review" and job["agent"] in judging):
            del records["jobs"][id]


def _evidence(task: Record) -> Record:
    work = {"task": task["id"], "team_branch": f"orcui/{task['team']}"} | {
        key: task[key] for key in ("folder", "branch", "base")
    }
    receipt = {"run": task["run"], "doubts": task["findings"], "old_failures": task["old_failures"]}
    return {"work": work if task["folder"] else None, "receipt": receipt if any(receipt.values()) else None}


def _group(agent: Record, task: Record | None) -> None:
    for group, fields in _GROUPS.items():
        names = (name.partition(":")[::2] for name in fields.split())
        agent[group] = {new or old: agent.pop(old) for old, new in names if old in agent}
    if task:  # whose phase has the setback
        agent["conversation"] |= {"nudged": task["nudged"], "setback": None}


def _phase(task: Record, holder: Record | None) -> Record:
    setback, claim, trouble = holder and holder["setback"], task["claim"], task["trouble"]
    match task["status"], task["reason"]:
        case "pending", _:
            return {"type": "Queued", "worker": None, "wanted": task["wanted"]}
        case "checking", _:
            return {"type": "Checking", "claim": claim, "setback": setback, "trouble": trouble}
        case "done", _:
            return {"type": "Done", "verified": task["verified"]}
        case "cancelled", _:
            return {"type": "Cancelled"}
        case "blocked", "retries" | "reported" as reason:
            return {"type": "Blocked", "reason": reason}
        case "blocked", _ if not holder:
            return {"type": "Preempted"}
        case _ if not holder:
            return {"type": "Assigned"}
        case _ if setback:
            return {"type": "Advising", "setback": setback, "claim": claim}
        case "blocked", _:
            return {"type": "Resetting"}
        case "assigned", _ if not claim:
            return {"type": "Starting", "trouble": trouble}
    return {"type": "Working", "claim": claim, "trouble": trouble}

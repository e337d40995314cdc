"""Running `orcui` as a script would, and what every script may rely on."""

import json
from datetime import datetime

TASK = r"\[TASK\] (?P<task>t\d+)"
WORKS_ON = {"on": [{"match": TASK, "turns": [{"work": 600}]}]}
REPORTS = {"on": [{"match": TASK, "turns": [{"run": "orcui task done {task} it works", "reply": "It works."}]}]}


def facts(box, *args, **options):
    return json.loads(box.orcui(*args, "--json", **options).stdout)


def lines(box, *args):
    return [json.loads(line) for line in box.orcui(*args).stdout.splitlines()]


def refusal(box, status, *args, **options):
    """The error of a command that must end with that status."""
    done = box.orcui(*args, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert 1 <= len(done.stderr.splitlines()) <= 2, done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def as_agent(crew, name):
    """The environment by which orcui knows that agent."""
    state = crew.state
    return {"ORCUI_AGENT": state.target(state.agents[name]).token}


def has_offset(time):
    return datetime.fromisoformat(time).tzinfo is not None

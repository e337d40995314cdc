"""Reading a recorded screen, from a journey or from `explain --bundle`, against what it is known to show."""

from datetime import datetime

import msgspec

from orcui.adapters import adapter_for
from orcui.model.durations import moment
from orcui.model.observation import Screen
from orcui.model.settings import AgentSpec, Patterns


def replay_screen(row):
    spec = AgentSpec(row["kind"], patterns=msgspec.convert(row.get("patterns", {}), Patterns))
    now = datetime.fromisoformat(row["now"]) if "now" in row else moment(row["time"])
    reading = adapter_for(spec.kind).read_own_screen(msgspec.convert(row, Screen), now, spec)
    assert (reading.state, bool(reading.draft)) == (row["expect"]["state"], row["expect"]["draft"]), row["id"]
    return reading

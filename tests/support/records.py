"""Building an agent in any state, for tests that only read it."""

from orcui.model.agent import Agent

GROUPS = ("lifecycle", "observed", "conversation", "limits", "compaction")


def agent_with(id, name, spec, **fields):
    """Each field goes to the group that has it."""
    agent = Agent(id, name, spec)
    parts = [agent, *(getattr(agent, group) for group in GROUPS)]
    for key, value in {"want": "running", **fields}.items():
        setattr(next(part for part in parts if key in part.__struct_fields__), key, value)
    return agent

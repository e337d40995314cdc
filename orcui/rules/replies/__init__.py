"""What an agent's finished reply says, read with no model call. docs/replies.md explains the method."""

from orcui.rules.replies.intent import asks, promises_delegation
from orcui.rules.replies.report_lines import Report, reports
from orcui.rules.replies.verdict import Verdict, read_reply

__all__ = ["Report", "Verdict", "asks", "promises_delegation", "read_reply", "reports"]

"""What an agent's finished reply says, read with no model call. docs/replies.md explains the method."""

from orcui.replies.intent import asks, promises_delegation
from orcui.replies.report_lines import Report, reports
from orcui.replies.verdict import Verdict, read_reply

__all__ = ["Report", "Verdict", "asks", "promises_delegation", "read_reply", "reports"]

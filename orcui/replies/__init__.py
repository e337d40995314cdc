"""What an agent's finished reply says, read with no model call. docs/replies.md explains the method."""

from orcui.replies.intent import asks, promises_delegation
from orcui.replies.report_lines import ReportLine, reports
from orcui.replies.verdict import ReplyReading, read_reply

__all__ = ["ReplyReading", "ReportLine", "asks", "promises_delegation", "read_reply", "reports"]

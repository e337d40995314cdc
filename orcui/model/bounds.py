"""Size limits, all well above real use. docs/safety.md lists them."""

MESSAGE_BYTES = 100_000
CONFIG_BYTES = 1_000_000
TASK_LIST_BYTES = 2_000_000
JSON_LIST_BYTES = 50_000_000  # a tracker keeps its closed issues, with all their text
ISSUE_BYTES = 90_000
OPEN_TASKS = 5_000
OPEN_MESSAGES_PER_AGENT = 100
REPLY_CHARS = 20_000
CAPTURE_LINES = 2_000
CHECK_OUTPUT_BYTES = 10_000_000
UNREAD_NOTES = 500

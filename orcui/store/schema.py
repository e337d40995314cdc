"""The tables, and the number of their format."""

FORMAT = 2

# Entry N is what format N + 1 added. A released entry never changes.
TABLES: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE records (kind TEXT NOT NULL, id TEXT NOT NULL, data TEXT NOT NULL, UNIQUE (kind, id))",
        """CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, kind TEXT NOT NULL,
           actor TEXT NOT NULL, text TEXT NOT NULL, agent TEXT, task TEXT, ref TEXT, evidence TEXT NOT NULL)""",
        "CREATE INDEX events_by_time ON events (time)",
        "CREATE INDEX events_by_kind ON events (kind)",
        "CREATE INDEX events_by_agent ON events (agent) WHERE agent IS NOT NULL",
        "CREATE INDEX events_by_task ON events (task) WHERE task IS NOT NULL",
        "CREATE INDEX events_by_ref ON events (ref) WHERE ref IS NOT NULL",
        """CREATE TABLE ledger (time REAL NOT NULL, agent TEXT NOT NULL, what TEXT NOT NULL, amount REAL NOT NULL,
           task TEXT, generation INTEGER NOT NULL, upkeep TEXT)""",
        "CREATE INDEX ledger_by_time ON ledger (time)",
        """CREATE TABLE inbox (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, command TEXT NOT NULL,
           caller TEXT NOT NULL, reply TEXT)""",
        "CREATE INDEX inbox_waiting ON inbox (id) WHERE reply IS NULL",
    ),
    (
        # `public` is the task as `status --json` gives it, so that a long list of them need not be decoded.
        """CREATE TABLE closed_tasks (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
           number INTEGER NOT NULL, time REAL NOT NULL, source TEXT, public TEXT NOT NULL, data TEXT NOT NULL)""",
        "CREATE INDEX closed_by_time ON closed_tasks (time)",
        "CREATE INDEX closed_by_source ON closed_tasks (source) WHERE source IS NOT NULL",
        "CREATE INDEX closed_in_order ON closed_tasks (number, public)",
        # One row, which tells a reader whether it needs to read the open tasks again.
        "CREATE TABLE task_writes (count INTEGER NOT NULL)",
        "INSERT INTO task_writes VALUES (0)",
    ),
)

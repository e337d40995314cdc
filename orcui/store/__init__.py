"""SQLite: the state, the event log, the ledger and the command inbox."""

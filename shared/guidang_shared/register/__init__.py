"""The SQL register: the one source of truth for documents, work, results and snapshots."""

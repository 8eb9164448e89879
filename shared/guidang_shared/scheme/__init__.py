"""What an archivist edits, its files and its checks."""

"""The HTTP API and the archivist's pages."""

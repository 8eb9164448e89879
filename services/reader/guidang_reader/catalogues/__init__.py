"""Tables and JSON, with a document to a row."""

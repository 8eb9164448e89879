"""First stage: finds a document's fields, dictionary terms and features."""

"""Third stage: decides the retention period and completes the record."""

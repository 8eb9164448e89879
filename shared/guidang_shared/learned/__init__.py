"""What a snapshot has learned from examples, and how that scores a document."""

"""guidang (归档): a category and a retention period for each archive document."""

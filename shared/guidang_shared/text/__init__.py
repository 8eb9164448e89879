"""One spelling for text, dates and numbers."""

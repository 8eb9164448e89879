"""One document from the pages of a file."""

"""Finished records: finding, correcting and numbering them."""

"""Recognising scans, and reading what other OCR engines have written."""

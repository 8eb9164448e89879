"""An evaluation as people read it: tables for the terminal, and one HTML page with plots."""

"""Unfinished work: its list, its leases, and the ways it ends or starts again."""

"""Builds, evaluates and dry-runs snapshots."""

"""Builds, runs and evaluates snapshots.

`build.py` makes a snapshot by the steps in `learning/`, `pipeline.py` runs one in this process, and
`evaluation/` measures one. `tasks.py` serves the workbench with the work in `jobs/`.
"""

"""The workbench's rules: people's decisions, archival codes and the trainer's jobs."""

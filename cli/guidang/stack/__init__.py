"""Starting the services: one at a time, or all of them under a supervisor."""

"""What the workbench's routes share, and the pages themselves."""

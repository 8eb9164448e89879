"""Documents and files on their way into the register."""

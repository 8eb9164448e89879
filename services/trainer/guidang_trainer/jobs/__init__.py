"""What the workbench asks of the trainer, apart from the queue and the register."""

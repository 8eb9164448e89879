"""Results and messages in Chinese."""

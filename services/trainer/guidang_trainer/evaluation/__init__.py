"""Testing snapshots and methods on labelled documents, and showing the results."""

"""The steps that `build.py` takes from labelled documents to a model."""

"""Turn a model folder into a verified bundle."""

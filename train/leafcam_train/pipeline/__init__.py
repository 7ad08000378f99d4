"""The steps of training, and what they store. `training.py` has their order."""

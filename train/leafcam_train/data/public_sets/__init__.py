"""Public sets of leaf photos, fetched from their origins and laid out for training."""

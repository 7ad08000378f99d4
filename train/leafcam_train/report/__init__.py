"""Results as self-contained pages and pictures."""

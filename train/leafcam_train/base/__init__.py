"""What every layer shares: scores, progress bars and the cache."""

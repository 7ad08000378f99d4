"""From photos to an answer."""

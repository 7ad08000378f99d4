"""What every layer shares: errors, safe writes, terminal text, and plain values such as a label or a place."""

"""What a Raspberry Pi has, one driver to a file."""

"""Runs on the Pi as root, from the boot partition, with nothing but the standard library."""

"""Prepare a Raspberry Pi OS card that boots into the field app."""

"""The field app: capture, identify and record, with a phone as the screen."""

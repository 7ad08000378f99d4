"""Labelled photos, and the groups that they fall into."""

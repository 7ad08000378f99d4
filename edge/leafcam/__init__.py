"""Identify plants from leaf photos, with no network."""

from leafcam.decision import Answer, Guess
from leafcam.errors import LeafcamError, ModelError, PhotoError
from leafcam.identifier import Identifier

__all__ = ["Answer", "Guess", "Identifier", "LeafcamError", "ModelError", "PhotoError"]

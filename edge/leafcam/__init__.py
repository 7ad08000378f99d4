"""Identify plants from leaf photos, with no network."""

from leafcam.base.errors import LeafcamError, ModelError, PhotoError
from leafcam.inference.answer import Answer, Guess
from leafcam.inference.identifier import Identifier

__all__ = ["Answer", "Guess", "Identifier", "LeafcamError", "ModelError", "PhotoError"]

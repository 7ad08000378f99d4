"""Errors that a user can act on."""


class LeafcamError(Exception):
    """The root of every expected failure: what went wrong, and what to do about it."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}. {self.remedy}."


class PhotoError(LeafcamError):
    """One photo cannot be read; work on the others can go on."""


class ModelError(LeafcamError):
    """A bundle or model folder cannot be used."""

"""Gofer runs errands in a real browser for someone holding only a phone."""

__all__ = ["__version__"]
__version__ = "0.2.0"

"""Typed commands that work with no model."""

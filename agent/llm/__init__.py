"""Calling a language model."""

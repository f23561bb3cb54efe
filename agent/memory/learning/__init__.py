"""Turning finished turns into things to remember."""

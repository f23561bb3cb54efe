"""Keeping the steps of a finished job, and running them again."""

"""Watching a tab from the phone, and taking it over."""

"""Everyday errands on real applications, each checked in the application's own data."""

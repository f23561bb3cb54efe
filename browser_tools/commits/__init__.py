"""Asking before something hard to take back is sent, and judging what the site made of it."""

"""Recognising passwords and codes in text, and hiding them."""

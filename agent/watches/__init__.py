"""Watches on a page or a mailbox: silent until their condition is met, which is told once."""

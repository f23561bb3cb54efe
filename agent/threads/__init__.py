"""A thread's working state, and what is said of it, all computed from its events."""

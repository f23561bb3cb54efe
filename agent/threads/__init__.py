"""A thread's working state, and its summaries, all computed from its events."""

"""Running one step: its verb, its target, and the wait for the page afterwards."""

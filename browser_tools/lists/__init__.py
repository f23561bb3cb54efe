"""A page's list as a table: joining what was read of it, choosing rows, and adding up columns. All of it is pure."""

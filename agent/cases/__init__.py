"""All that was filed, and what became of it. A case is a final commit in the record."""

"""Finding memories for a prompt or a search."""

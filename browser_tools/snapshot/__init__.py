"""Reading a page, and writing it as text for a model."""

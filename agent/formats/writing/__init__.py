"""Making files: pure functions from text, rows and other files to bytes. The same input gives the same bytes."""

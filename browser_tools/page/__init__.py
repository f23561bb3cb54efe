"""The JavaScript that Gofer runs inside pages."""

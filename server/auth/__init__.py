"""Who may use the server, and the check in front of every route."""

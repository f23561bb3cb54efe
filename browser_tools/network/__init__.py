"""Where the browser may connect, and how that is enforced."""

"""The browser itself: starting it, keeping it alive, and saving its logins."""

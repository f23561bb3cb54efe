"""One thread's tabs, with their frames, requests and dialogs."""

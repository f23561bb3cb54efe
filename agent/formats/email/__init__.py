"""Reading a mail: its headers, text and attachments."""

"""Pure functions that turn untrusted bytes into text and files.

Call whatever reads a file or a mail's body through `worker.in_subprocess`. `index_entry.heading_of` and
`body_structure.outline_of`, which run for every mail of a mailbox, limit their input and need only a thread. `words`
and `content` parse nothing and run anywhere.
"""

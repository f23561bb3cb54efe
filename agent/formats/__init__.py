"""Pure functions from a stranger's bytes to text and files.

Whatever reads a file, a mail's body or raw MIME parameters runs through `worker.apart`. `digest.heading_of` and
`outline.outline_of`, which run for every mail of a mailbox, cut their input short and need only a thread. `words` and
`content` parse nothing and run anywhere.
"""

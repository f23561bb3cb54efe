-- Sending is on for a mailbox while this is set. JSON: the SMTP server, the user there and the address to send from.
ALTER TABLE mailboxes ADD COLUMN smtp TEXT;

-- A document may be made of several others, so this takes the place of `documents.source`.
CREATE TABLE document_sources (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    source TEXT NOT NULL,
    PRIMARY KEY (document, source)
);
CREATE INDEX document_sources_by_source ON document_sources (source);
INSERT INTO document_sources SELECT id, source FROM documents WHERE source IS NOT NULL;

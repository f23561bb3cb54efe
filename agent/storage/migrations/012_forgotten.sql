-- What was forgotten or ticked off and can still be brought back, as encrypted JSON. `id` is the one that it had in
-- `memories`, and `chosen` that of the item with which it went.
CREATE TABLE forgotten (
    id INTEGER PRIMARY KEY,
    chosen INTEGER NOT NULL,
    thread TEXT REFERENCES threads ON DELETE CASCADE,
    at TEXT NOT NULL,
    encrypted BLOB NOT NULL
);
CREATE INDEX forgotten_by_thread ON forgotten (thread)

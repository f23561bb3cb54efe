-- See agent/watches/store.py. Ids are never used twice: events name them.
CREATE TABLE watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    state TEXT NOT NULL,
    -- When it is next checked, in seconds since 1970.
    due REAL NOT NULL,
    -- Counts the user's changes, so that a check that was under way does not undo one.
    revision INTEGER NOT NULL,
    json TEXT NOT NULL,
    -- JSON: what was there when it was last looked at.
    seen TEXT NOT NULL DEFAULT ''
);
CREATE INDEX watches_by_state ON watches (state, due);
CREATE INDEX watches_by_thread ON watches (thread);

-- A case is a `sending` event. These hold only what the record does not: that the user closed or reopened it,
CREATE TABLE case_marks (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    closed INTEGER NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (thread, seq)
) WITHOUT ROWID;

-- and the mails that were looked at for it. `json` is null for one that turned out to be about something else.
CREATE TABLE case_mails (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    ref TEXT NOT NULL,
    json TEXT,
    PRIMARY KEY (thread, seq, ref)
);

-- What outlives a deleted thread for a while, so that nothing is done twice. See agent/storage/deleted.py.
CREATE TABLE deleted_messages (digest TEXT PRIMARY KEY, deleted_at TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE deleted_sendings (approval TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, at TEXT NOT NULL) WITHOUT ROWID;

-- A cookie that a pairing link gave out. It becomes a device when it is first used.
CREATE TABLE offered_devices (
    token_hash TEXT PRIMARY KEY,
    invitation TEXT NOT NULL,
    invited_by TEXT REFERENCES devices ON DELETE CASCADE,
    name TEXT NOT NULL,
    expires REAL NOT NULL
);

-- What pages offered when they were last visited. See agent/storage/sites.py.
CREATE TABLE site_pages (
    origin TEXT NOT NULL,
    shape TEXT NOT NULL,
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    at TEXT NOT NULL,
    outline TEXT NOT NULL,
    PRIMARY KEY (origin, shape)
);
CREATE INDEX site_pages_by_thread ON site_pages (thread);

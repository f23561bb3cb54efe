-- Requests that the user has marked, on a card, as only reading.
CREATE TABLE reading_endpoints (endpoint TEXT PRIMARY KEY, at TEXT NOT NULL);

-- A home from before there were levels goes on asking about every change until its owner switches.
INSERT OR IGNORE INTO preferences SELECT 'ask', 'every' FROM temp.opened_with WHERE number = 9

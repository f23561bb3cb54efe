-- A phone has shown the thread's reminders up to this seq.
ALTER TABLE threads ADD COLUMN reminder_seen INTEGER NOT NULL DEFAULT 0;
UPDATE threads SET reminder_seen = value FROM preferences WHERE name = 'reminder seen in ' || id;
DELETE FROM preferences WHERE name GLOB 'reminder seen in *';

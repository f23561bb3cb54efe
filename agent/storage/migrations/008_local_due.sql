-- The wall-clock time of a recurring item's next occurrence, from which `due` follows in any zone.
ALTER TABLE memories ADD COLUMN local_due TEXT;

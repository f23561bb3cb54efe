ALTER TABLE secrets ADD COLUMN user TEXT NOT NULL DEFAULT '';
-- Whether it was ever typed into its site. Of those stored so far nobody knows.
ALTER TABLE secrets ADD COLUMN used INTEGER NOT NULL DEFAULT 1;
-- Gofer made it or replaced it, so the user may not know it and may be shown it.
ALTER TABLE secrets ADD COLUMN shown INTEGER NOT NULL DEFAULT 0;
-- Set while a new password is not yet sent: the name that it then takes.
ALTER TABLE secrets ADD COLUMN becomes TEXT;

-- The site that it was typed into, if any.
ALTER TABLE typed_passwords ADD COLUMN origin TEXT NOT NULL DEFAULT '';

CREATE TABLE payment_cards (
    name TEXT PRIMARY KEY,
    label TEXT NOT NULL,
    encrypted BLOB NOT NULL
);

-- One cheap read tells a process whether another has changed the vault.
CREATE TABLE vault_version (version INTEGER NOT NULL);
INSERT INTO vault_version VALUES (0);
CREATE TRIGGER secrets_added AFTER INSERT ON secrets BEGIN UPDATE vault_version SET version = version + 1; END;
CREATE TRIGGER secrets_changed AFTER UPDATE ON secrets BEGIN UPDATE vault_version SET version = version + 1; END;
CREATE TRIGGER secrets_removed AFTER DELETE ON secrets BEGIN UPDATE vault_version SET version = version + 1; END;
CREATE TRIGGER typed_passwords_added AFTER INSERT ON typed_passwords BEGIN UPDATE vault_version SET version = version + 1; END;
CREATE TRIGGER typed_passwords_changed AFTER UPDATE ON typed_passwords BEGIN UPDATE vault_version SET version = version + 1; END;
CREATE TRIGGER typed_passwords_removed AFTER DELETE ON typed_passwords BEGIN UPDATE vault_version SET version = version + 1; END;
CREATE TRIGGER payment_cards_added AFTER INSERT ON payment_cards BEGIN UPDATE vault_version SET version = version + 1; END;
CREATE TRIGGER payment_cards_changed AFTER UPDATE ON payment_cards BEGIN UPDATE vault_version SET version = version + 1; END;
CREATE TRIGGER payment_cards_removed AFTER DELETE ON payment_cards BEGIN UPDATE vault_version SET version = version + 1; END;

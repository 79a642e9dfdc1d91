-- New rows of `link_keys` and `senders` wait in these small tables, for the reason that `store::recent` gives.
CREATE TABLE recent_link_keys (
    key        INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    own        INTEGER NOT NULL,
    PRIMARY KEY (key, message_id)
) STRICT, WITHOUT ROWID;
CREATE VIEW all_link_keys AS SELECT * FROM link_keys UNION ALL SELECT * FROM recent_link_keys;

CREATE TABLE recent_senders (
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    key        TEXT NOT NULL,
    PRIMARY KEY (message_id, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX recent_senders_by_key ON recent_senders (key);
CREATE VIEW all_senders AS SELECT * FROM senders UNION ALL SELECT * FROM recent_senders;

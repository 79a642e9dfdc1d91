-- Times are Unix seconds.

CREATE TABLE accounts (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL UNIQUE,
    identity  TEXT NOT NULL, -- user and server: when it changes, the account is another mailbox
    origin    TEXT NOT NULL, -- the config file that named it last
    can_move  INTEGER,       -- NULL until the server has listed its folders
    last_sync INTEGER
) STRICT;

CREATE TABLE downloads (
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    hour       INTEGER NOT NULL,
    bytes      INTEGER NOT NULL,
    PRIMARY KEY (account_id, hour)
) STRICT, WITHOUT ROWID;

CREATE TABLE folders (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    account_id   INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name         TEXT NOT NULL,
    wire_name    TEXT NOT NULL,
    role         TEXT,
    label_of     INTEGER,          -- on Gmail, All Mail: a label's places have that folder's UIDs
    chosen       INTEGER NOT NULL, -- whether the settings ask for its mail
    uid_validity INTEGER,
    generation   INTEGER NOT NULL DEFAULT 1,
    count        INTEGER,          -- count, uid_next and mod_seq are the cursor; NULL until a whole listing is stored
    uid_next     INTEGER,
    mod_seq      INTEGER,
    windowed     INTEGER NOT NULL DEFAULT 0, -- the server shows only its newest messages
    fault        TEXT,
    waiting      INTEGER NOT NULL DEFAULT 0, -- its places with no message: never tried,
    failed       INTEGER NOT NULL DEFAULT 0, -- and tried in vain
    UNIQUE (account_id, name)
) STRICT;

-- Where the server has mail. A listing adds the place, and a later download fills in its message.
CREATE TABLE places (
    folder_id  INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    uid        INTEGER NOT NULL,
    message_id INTEGER,
    seen       INTEGER NOT NULL,
    answered   INTEGER NOT NULL,
    size       INTEGER NOT NULL,
    arrived    INTEGER NOT NULL,
    failures   INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (folder_id, uid)
) STRICT, WITHOUT ROWID;
CREATE INDEX places_by_message ON places (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX backlog ON places (failures, arrived DESC, uid DESC) WHERE message_id IS NULL;

CREATE TRIGGER place_added AFTER INSERT ON places WHEN new.message_id IS NULL BEGIN
    UPDATE folders SET waiting = waiting + (new.failures = 0), failed = failed + (new.failures > 0) WHERE id = new.folder_id;
END;
CREATE TRIGGER place_gone AFTER DELETE ON places WHEN old.message_id IS NULL BEGIN
    UPDATE folders SET waiting = waiting - (old.failures = 0), failed = failed - (old.failures > 0) WHERE id = old.folder_id;
END;
CREATE TRIGGER place_tried AFTER UPDATE ON places WHEN old.message_id IS NULL BEGIN
    UPDATE folders SET waiting = waiting - (old.failures = 0) + (new.message_id IS NULL AND new.failures = 0),
                       failed = failed - (old.failures > 0) + (new.message_id IS NULL AND new.failures > 0)
    WHERE id = old.folder_id;
END;

-- Roaring bitmaps of message ids. They repeat what places says, and change in the same transaction.
CREATE TABLE folder_sets (
    folder_id  INTEGER PRIMARY KEY REFERENCES folders ON DELETE CASCADE,
    members    BLOB NOT NULL,
    unread     BLOB NOT NULL,
    replied    BLOB NOT NULL,
    with_files BLOB NOT NULL
) STRICT;

CREATE TABLE messages (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    account_id  INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    fingerprint BLOB NOT NULL,
    has_files   INTEGER NOT NULL,
    UNIQUE (account_id, fingerprint)
) STRICT;

-- What filters and counts scan. A chunk is the 256 messages whose id, divided by 256, is its number.
CREATE TABLE date_spans (chunk INTEGER PRIMARY KEY, earliest INTEGER NOT NULL, latest INTEGER NOT NULL) STRICT;
CREATE TABLE dates (chunk INTEGER PRIMARY KEY, dates BLOB NOT NULL) STRICT; -- 32 bits each, little-endian; 0 for no message
CREATE TABLE texts (key INTEGER PRIMARY KEY, texts TEXT NOT NULL) STRICT;   -- key: column << 32 | chunk; joined by NUL

CREATE TABLE contents (
    message_id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    stamp      INTEGER NOT NULL,
    head       TEXT NOT NULL, -- JSON
    body       BLOB NOT NULL  -- zstd
) STRICT;

-- Hashes of each message's own Message-ID and of those that it refers to. Threads are walked from these when asked for.
CREATE TABLE links (
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    key        INTEGER NOT NULL,
    own        INTEGER NOT NULL,
    PRIMARY KEY (message_id, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_key ON links (key);

-- Every From address, written so that a domain and its subdomains are one range: bob@mail.example is "example.mail.@bob".
CREATE TABLE senders (
    message_id INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    key        TEXT NOT NULL,
    PRIMARY KEY (message_id, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX senders_by_key ON senders (key);

CREATE VIRTUAL TABLE words USING fts5 (subject, body, other, content = '', contentless_delete = 1, tokenize = ascii);
-- One segment for each batch, merged eight at a time.
INSERT INTO words (words, rank) VALUES ('hashsize', 16777216), ('automerge', 8);

-- The text of each message that holds sign-in secrets, with those secrets. All other tables have markers in their place.
CREATE TABLE originals (
    message_id  INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    subject     TEXT NOT NULL,
    subject_key TEXT NOT NULL,
    body        BLOB NOT NULL -- zstd
) STRICT;
CREATE VIRTUAL TABLE original_words USING fts5 (subject, body, other, content = '', contentless_delete = 1, tokenize = ascii);
CREATE TRIGGER original_gone AFTER DELETE ON originals BEGIN DELETE FROM original_words WHERE rowid = old.message_id; END;

-- Messages that have lost a place. Those with none left go when the pass ends, so one that only moved is kept.
CREATE TABLE unplaced (message_id INTEGER PRIMARY KEY) STRICT;

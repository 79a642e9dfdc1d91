-- A grant outlives its token. A client that is not `for_mail` was connected to the forum alone, and sees no mail whatever
-- its grant says. `mailboxes` is JSON: the mailbox that each account id in the grant meant when it was granted.
ALTER TABLE clients ADD connected INTEGER NOT NULL DEFAULT 1;
ALTER TABLE clients ADD for_mail INTEGER NOT NULL DEFAULT 1;
ALTER TABLE clients ADD mailboxes TEXT;
-- 1 for a disconnected assistant whose own settings could not be edited.
ALTER TABLE clients ADD entry_left INTEGER NOT NULL DEFAULT 0;

-- A mailbox is named by a hash of its user and server, so these rows outlive its account without naming it.
-- Version 1 named accounts. Its rows say 'account:ID' until the service, which knows the mailboxes, binds them.
ALTER TABLE trash_folders RENAME COLUMN account TO mailbox;
UPDATE trash_folders SET mailbox = 'account:' || mailbox;

-- What the owner chose for each mailbox, for when it is added again.
CREATE TABLE mailboxes (
    mailbox      TEXT PRIMARY KEY,
    folders      TEXT NOT NULL, -- JSON
    trash_folder TEXT
) STRICT;

-- Each deleted message. An assistant's delete is written before its MOVE is sent. Mail that got into a trash folder in
-- another way is written when a sync sees it there, with no origin, client or batch.
ALTER TABLE journal RENAME TO journal_1;
CREATE TABLE journal (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    mailbox     TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    size        INTEGER NOT NULL,
    origin      TEXT,
    client      TEXT,
    batch       INTEGER,
    at          INTEGER NOT NULL,
    hiding      INTEGER NOT NULL, -- 0 once the message is known not to be in the trash
    holder      TEXT NOT NULL,    -- JSON: the folder in which it was last seen
    elsewhere   TEXT NOT NULL,    -- JSON: the folders that had another copy at that time
    UNIQUE (mailbox, fingerprint)
) STRICT;
INSERT INTO journal
SELECT id, 'account:' || account, fingerprint, size, origin, client, batch, at, hiding,
       json_object('name', ''), json_array(json_object('name', origin))
FROM journal_1;
DROP TABLE journal_1;

-- Why the last approval did not finish, as JSON.
ALTER TABLE requests ADD fault TEXT;

-- The moves that approving a request has begun, so that it can go on after a cut or a restart.
CREATE TABLE request_moves (
    request TEXT NOT NULL REFERENCES requests ON DELETE CASCADE,
    mail_id TEXT NOT NULL,
    entry   INTEGER NOT NULL, -- in the journal
    certain INTEGER NOT NULL, -- 1 once the server has said that it moved
    logged  INTEGER NOT NULL, -- 1 once the activity log has it
    PRIMARY KEY (request, mail_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX request_moves_by_entry ON request_moves (entry);

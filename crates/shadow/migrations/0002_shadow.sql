-- A place that is flagged \Deleted is in none of its folder's bitmaps, so no question finds it.
ALTER TABLE places ADD flagged INTEGER NOT NULL DEFAULT 0;
ALTER TABLE places ADD deleted INTEGER NOT NULL DEFAULT 0;
-- Version 1 kept neither flag. With no mod-sequence to go on from, the next sync lists each folder in full.
UPDATE folders SET mod_seq = NULL;

-- An account that the owner has removed loses its name at once, and its mail when there is time and room.
ALTER TABLE accounts ADD removed INTEGER NOT NULL DEFAULT 0;

-- FTS5 only marks an erased message, and keeps its words until the index is rewritten. This one row counts such messages.
CREATE TABLE erasures (in_index INTEGER NOT NULL, last_rewrite INTEGER NOT NULL) STRICT;
-- Version 1 did not count them, so one stands for however many it has left.
INSERT INTO erasures SELECT EXISTS (SELECT 1 FROM accounts), 0;

-- Without this, finding the labels of a mailbox reads every folder, and that is done for each message.
CREATE INDEX folders_by_mailbox ON folders (label_of) WHERE label_of IS NOT NULL;

-- Which version of each stage made each message's documents. A message is in one row for each stage of each kind of
-- document that it has. In a row of another version than the program's it is stale, and in no row it is missing.
CREATE TABLE versions (
    document TEXT NOT NULL,    -- 'body', which `contents` holds
    stage    TEXT NOT NULL,    -- 'parser', 'filter' or 'tokens'
    version  INTEGER NOT NULL,
    messages BLOB NOT NULL,    -- a Roaring bitmap of message ids
    PRIMARY KEY (document, stage, version)
) STRICT;

-- The places from which a stale message could not be fetched again.
CREATE INDEX failed_again ON places (message_id) WHERE failures > 0 AND message_id IS NOT NULL;

-- Parser 2 differs from parser 1 in reading Bcc. That header stays on the sender's own copy, and at some providers on
-- mail that came by Bcc. So only the owner's own mail, and mail with no To, is fetched again. The rest counts as read
-- by parser 2, which spares the owner a second download of the whole mailbox.
WITH outgoing (id) AS (
    SELECT message_id FROM folders CROSS JOIN places ON folder_id = folders.id
    WHERE role IN ('sent', 'drafts') AND message_id IS NOT NULL
), may_have_bcc (id) AS (
    SELECT id FROM outgoing
    UNION SELECT message_id FROM senders WHERE key IN (SELECT key FROM senders WHERE message_id IN outgoing)
    UNION SELECT message_id FROM contents WHERE instr(head, '"to":""')
)
INSERT INTO versions
SELECT 'body', 'parser', iif(id IN may_have_bcc, 1, 2) AS version, bitmap(id) FROM messages GROUP BY version;

INSERT INTO versions SELECT 'body', 'filter', 1, bitmap(id) FROM messages HAVING count(*) > 0;
INSERT INTO versions SELECT 'body', 'tokens', 1, messages FROM versions WHERE stage = 'filter';

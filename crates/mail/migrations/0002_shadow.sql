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

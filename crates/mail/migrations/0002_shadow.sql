-- A place that is flagged \Deleted is in none of its folder's bitmaps, so no question finds it.
ALTER TABLE places ADD flagged INTEGER NOT NULL DEFAULT 0;
ALTER TABLE places ADD deleted INTEGER NOT NULL DEFAULT 0;
-- Version 1 kept neither flag. With no mod-sequence to go on from, the next sync lists each folder in full.
UPDATE folders SET mod_seq = NULL;

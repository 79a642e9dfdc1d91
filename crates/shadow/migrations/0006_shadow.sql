-- The messages of each language become marks, named by the language's token. Asking the index for them took a look
-- into each of its segments after every change.
INSERT INTO marks SELECT term, bitmap(doc) FROM word_instances WHERE term BETWEEN '§' AND '§~' GROUP BY term;
DROP TABLE word_instances;

-- Two of the index's blocks must fit in a page of 8 KiB, and one in the 4 KiB pages of format 1. Encryption takes 64 bytes
-- of each page, which leaves too little for FTS5's usual 4,050.
INSERT INTO words (words, rank) SELECT 'pgsz', iif(page_size = 4096, 3980, 4030) FROM pragma_page_size;
INSERT INTO original_words (original_words, rank) VALUES ('pgsz', 3980);

-- Merging twelve segments at a time, and not eight, copies a large mailbox's words fewer times.
INSERT INTO words (words, rank) VALUES ('automerge', 12), ('crisismerge', 20);

-- `packed_links` gives a message's links, so only the other direction needs a table. Both keep 47 bits of each key.
CREATE TABLE link_keys (
    key        INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    own        INTEGER NOT NULL,
    PRIMARY KEY (key, message_id)
) STRICT, WITHOUT ROWID;
INSERT OR IGNORE INTO link_keys SELECT key & 0x7fffffffffff, message_id, own FROM links ORDER BY 1, 2;
DROP TABLE links;

-- Who sent mail that has been erased, as hashes. `store::erased_senders` says why, and for how long.
CREATE TABLE erased_senders (
    sender    INTEGER NOT NULL, -- of an address or a domain that would have hidden the message
    link      INTEGER NOT NULL, -- of its Message-ID, as in `link_keys`
    review_at INTEGER NOT NULL, -- the row goes then, unless a message refers to this one
    PRIMARY KEY (sender, link)
) STRICT, WITHOUT ROWID;
CREATE INDEX erased_senders_by_review ON erased_senders (review_at);

-- The digests that cannot be derived again: titles that the person gave, cards that a model wrote, and handoffs and
-- exploration reports, which saw a checkout as it no longer is. A row that is replaced gets a new key.
CREATE TABLE digests (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    kind TEXT NOT NULL,
    upto INTEGER NOT NULL,
    made INTEGER NOT NULL,
    -- JSON: the whole digest.
    digest TEXT NOT NULL,
    UNIQUE (chat, kind)
);
CREATE INDEX digests_by_kind ON digests (kind, made);

-- One row.
CREATE TABLE sync (
    -- The id of the store that the other sync tables are about.
    store TEXT,
    -- How many heads and pieces this machine has numbered there.
    heads INTEGER NOT NULL,
    pieces INTEGER NOT NULL,
    -- Chunks and digests up to these keys are sent, or are in `sync_queue`.
    last_chunk INTEGER NOT NULL,
    last_digest INTEGER NOT NULL,
    -- Why the last sync failed.
    problem TEXT
);
INSERT INTO sync VALUES (NULL, 0, 0, 0, 0, NULL);

-- A machine of an earlier store keeps its name, and has no `synced`.
CREATE TABLE sync_machines (
    machine TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    synced INTEGER,
    -- How many of its pieces are taken in, and the hash of its policies when they last were.
    received INTEGER NOT NULL DEFAULT 0,
    policies TEXT
) WITHOUT ROWID;

-- What waits to be sent. `chunk` is 0 for the chat's digests.
CREATE TABLE sync_queue (chat TEXT NOT NULL, chunk INTEGER NOT NULL, PRIMARY KEY (chat, chunk)) WITHOUT ROWID;

-- The pieces in the store that were sent or received. One with no chat is to be blanked there.
CREATE TABLE sync_pieces (
    machine TEXT NOT NULL,
    number INTEGER NOT NULL,
    chat TEXT,
    -- Not 0 if it holds the start of its chat: 1 from a transcript, and 2 from an import.
    opens INTEGER NOT NULL,
    PRIMARY KEY (machine, number)
) WITHOUT ROWID;
CREATE INDEX sync_pieces_by_chat ON sync_pieces (chat);

-- The digests that were received, and so are not sent back.
CREATE TABLE sync_digests (chat TEXT NOT NULL, made INTEGER NOT NULL, PRIMARY KEY (chat, made)) WITHOUT ROWID;

-- Policies that were taken back, so that no other machine brings them in again.
CREATE TABLE lifted_policies (
    selector TEXT NOT NULL,
    effect TEXT NOT NULL,
    since INTEGER NOT NULL,
    PRIMARY KEY (selector, effect, since)
) WITHOUT ROWID;

CREATE TRIGGER removed_policies_are_lifted AFTER DELETE ON policies BEGIN
    INSERT OR IGNORE INTO lifted_policies VALUES (old.selector, old.effect, old.since);
END;

CREATE TRIGGER removed_chats_leave_the_store AFTER DELETE ON chats BEGIN
    UPDATE sync_pieces SET chat = NULL WHERE chat = old.id;
    DELETE FROM sync_queue WHERE chat = old.id;
    DELETE FROM sync_digests WHERE chat = old.id;
END;

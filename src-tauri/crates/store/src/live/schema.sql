-- Times are Unix milliseconds. Deleting a chat or a file deletes every row that names it.

CREATE TABLE chats (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    folder TEXT NOT NULL,
    transcript TEXT,
    title TEXT,
    task TEXT,
    state INTEGER NOT NULL,
    hooked INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    process TEXT
);

CREATE TABLE files (
    key INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    checkout TEXT NOT NULL,
    name TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    head INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    ledger BLOB NOT NULL
);
CREATE INDEX files_by_name ON files (name);

CREATE TABLE holdings (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    standing INTEGER NOT NULL,
    branch TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (file, chat)
) WITHOUT ROWID;

CREATE TABLE copies (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    version INTEGER NOT NULL,
    at INTEGER NOT NULL,
    content BLOB NOT NULL
);

CREATE TABLE intents (
    key INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    subagent TEXT,
    call TEXT,
    at INTEGER NOT NULL,
    lapsed INTEGER NOT NULL,
    plan BLOB NOT NULL
);

-- `started` and `ended` are nanoseconds on the file system's clock.
CREATE TABLE commands (
    key INTEGER PRIMARY KEY,
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    subagent TEXT,
    call TEXT NOT NULL,
    started INTEGER NOT NULL,
    ended INTEGER,
    swept INTEGER NOT NULL,
    reach BLOB NOT NULL
);

-- `command` is a hash of the command that was refused, or 0 for an edit.
CREATE TABLE warnings (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    command INTEGER NOT NULL,
    situation TEXT NOT NULL,
    PRIMARY KEY (file, chat, other, command)
) WITHOUT ROWID;

CREATE TABLE tokens (
    token TEXT PRIMARY KEY,
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE introductions (
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    at INTEGER NOT NULL,
    PRIMARY KEY (chat, other)
) WITHOUT ROWID;

CREATE TABLE mail (
    key INTEGER PRIMARY KEY,
    kind INTEGER NOT NULL,
    sender INTEGER REFERENCES chats ON DELETE CASCADE,
    recipient INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    file INTEGER REFERENCES files ON DELETE SET NULL,
    text TEXT NOT NULL,
    at INTEGER NOT NULL,
    delivered_at INTEGER,
    woke INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE snapshots (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    cause TEXT NOT NULL,
    culprit INTEGER REFERENCES chats ON DELETE CASCADE
);

-- `owners` is a JSON array of keys of chats. `content` is NULL for a file that did not exist.
CREATE TABLE snapshot_files (
    snapshot INTEGER NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    path TEXT NOT NULL,
    version INTEGER NOT NULL,
    owners TEXT NOT NULL,
    mode INTEGER,
    content BLOB,
    base BLOB
);

-- What a chat was handed unasked. A receipt outlasts its chat's row above, and so names the chat by its id.
CREATE TABLE receipts (
    key INTEGER PRIMARY KEY,
    chat TEXT NOT NULL,
    subagent TEXT,
    occasion TEXT NOT NULL,
    at INTEGER NOT NULL,
    micros INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    cue TEXT NOT NULL,
    logged INTEGER NOT NULL
);
CREATE INDEX receipts_by_chat ON receipts (chat);

-- `sources` has a line for each chat that the text comes from.
CREATE TABLE handed (
    key INTEGER PRIMARY KEY,
    receipt INTEGER NOT NULL REFERENCES receipts ON DELETE CASCADE,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    whole INTEGER NOT NULL,
    sources TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX handed_by_receipt ON handed (receipt);

-- Transcripts that a hook saw move, for the indexer.
CREATE TABLE moved (path TEXT PRIMARY KEY, agent TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;

-- How far the transcripts of chats without hooks have been followed. `source` is a hash of the path.
CREATE TABLE followed (source INTEGER PRIMARY KEY, modified INTEGER NOT NULL);

CREATE TABLE hook_times (
    agent TEXT PRIMARY KEY,
    calls INTEGER NOT NULL,
    total_micros INTEGER NOT NULL,
    slowest_micros INTEGER NOT NULL,
    last_at INTEGER NOT NULL
) WITHOUT ROWID;

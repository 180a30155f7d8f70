-- Times are Unix milliseconds.

-- One row. `machine` is random and names this archive wherever its chunks travel.
CREATE TABLE archive (
    machine TEXT NOT NULL,
    -- The version of the redaction rules that all of it has been through.
    rules INTEGER NOT NULL
);
INSERT INTO archive VALUES (lower(hex(randomblob(8))), 0);

CREATE TABLE chats (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    root TEXT NOT NULL,
    -- Policies select by these two, and the records that tell them may be private.
    folder TEXT,
    parent TEXT,
    -- The time of the first record that has one.
    begun INTEGER,
    -- JSON: the salted hashes of the secrets found so far.
    redactor TEXT NOT NULL
);

-- A run of one chat's records. `machine` and `sequence` name it everywhere; on its own machine `sequence` is `key`.
CREATE TABLE chunks (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    chat INTEGER NOT NULL REFERENCES chats,
    machine TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    rules INTEGER NOT NULL,
    -- When its source was last written.
    written INTEGER NOT NULL,
    -- Eight little-endian bytes for each record.
    identities BLOB NOT NULL,
    -- One zstd frame with a checksum. It holds a line of JSON for each record.
    records BLOB NOT NULL
);
CREATE INDEX chunks_by_chat ON chunks (chat);
CREATE UNIQUE INDEX chunks_by_name ON chunks (machine, sequence);

-- The identities of records that were private, so that they stay out when a rewritten file repeats them.
CREATE TABLE omissions (chat INTEGER NOT NULL REFERENCES chats, identities BLOB NOT NULL);
CREATE INDEX omissions_by_chat ON omissions (chat);

-- The files and databases that were read on this machine.
CREATE TABLE sources (
    key INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    root TEXT NOT NULL,
    holds_messages INTEGER NOT NULL,
    present INTEGER NOT NULL,
    stamp INTEGER,
    position TEXT,
    skipped INTEGER NOT NULL,
    unknown INTEGER NOT NULL,
    -- Why the last read failed.
    problem TEXT
);
CREATE INDEX missing_sources ON sources (key) WHERE NOT present;

-- Which source holds which chat, forgotten ones included.
CREATE TABLE holdings (
    chat TEXT NOT NULL,
    source INTEGER NOT NULL REFERENCES sources,
    PRIMARY KEY (chat, source)
) WITHOUT ROWID;
CREATE INDEX holdings_by_source ON holdings (source);

-- When the last complete scan of each root began.
CREATE TABLE scans (root TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;

-- `selector` and `effect` are JSON.
CREATE TABLE policies (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    machine TEXT NOT NULL,
    selector TEXT NOT NULL,
    effect TEXT NOT NULL,
    kind TEXT NOT NULL AS (effect ->> 'kind'),
    since INTEGER NOT NULL,
    until INTEGER
);
CREATE INDEX policies_by_kind ON policies (kind, selector);

-- Chats of which some store may still hold a trace.
CREATE TABLE erasures (chat TEXT PRIMARY KEY) WITHOUT ROWID;

-- When each of the engine's jobs last ran.
CREATE TABLE jobs (name TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;

-- The repository that each folder of a chat was in, when it was last seen.
CREATE TABLE folders (path TEXT PRIMARY KEY, project TEXT NOT NULL) WITHOUT ROWID;

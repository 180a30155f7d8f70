-- What Recall's own model calls cost. `usd` is null for a model with no price, and `billed` is false for a plan.
CREATE TABLE model_calls (
    at INTEGER NOT NULL,
    model TEXT NOT NULL,
    purpose TEXT NOT NULL,
    -- JSON.
    tokens TEXT NOT NULL,
    usd REAL,
    billed INTEGER NOT NULL
);
CREATE INDEX model_calls_by_time ON model_calls (at);

-- A batch is written here before it is sent, and removed along with storing its results.
CREATE TABLE batches (
    name TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    base_url TEXT NOT NULL,
    purpose TEXT NOT NULL,
    created INTEGER NOT NULL,
    -- JSON: the keys of its questions.
    questions TEXT NOT NULL,
    upload TEXT,
    -- The provider's id, once it is known.
    remote TEXT
) WITHOUT ROWID;

-- What was paid for and is not yet put to use. With neither an answer nor a problem, it is in a batch.
CREATE TABLE questions (key TEXT PRIMARY KEY, asked INTEGER NOT NULL, answer TEXT, problem TEXT);

CREATE TABLE question_chats (
    chat TEXT NOT NULL,
    question TEXT NOT NULL,
    PRIMARY KEY (question, chat)
) WITHOUT ROWID;
CREATE TRIGGER questions_take_their_chats AFTER DELETE ON questions BEGIN
    DELETE FROM question_chats WHERE question = old.key;
END;

-- How far each chat has been learned from, in events.
CREATE TABLE readings (
    chat TEXT PRIMARY KEY,
    done INTEGER NOT NULL,
    -- Where the part ends that a model was asked about, until its answer is taken in.
    planned INTEGER,
    failures INTEGER NOT NULL,
    failed_with TEXT NOT NULL
) WITHOUT ROWID;

-- What a model found in a chat, until it is in the notes.
CREATE TABLE candidates (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    -- JSON.
    candidate TEXT NOT NULL,
    sent INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    failed_with TEXT NOT NULL DEFAULT ''
);

-- `report` is JSON, and holds no text of a chat or a note.
CREATE TABLE dreams (started INTEGER NOT NULL, report TEXT NOT NULL);

-- Store format 3. Times are seconds since the epoch. A BLOB holds JSON, of the type that its comment names.

CREATE TABLE workstreams (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL DEFAULT '',
    named INTEGER NOT NULL DEFAULT 0,       -- whether a person chose the name
    renamed REAL NOT NULL DEFAULT 0,
    done REAL NOT NULL DEFAULT 0,           -- when a person called it finished
    imported REAL NOT NULL DEFAULT 0,       -- when work was last imported or pulled
    shared REAL NOT NULL DEFAULT 0,         -- when it was last pushed or pulled
    traffic BLOB                            -- remotes.Traffic
);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,               -- the CLI's name and its id for the session
    workstream TEXT NOT NULL REFERENCES workstreams ON DELETE CASCADE,
    revision TEXT NOT NULL,                 -- random, and new at each change
    started REAL NOT NULL,
    ended REAL NOT NULL,
    origin BLOB,                            -- sessions.Origin
    content BLOB,                           -- the rest of sessions.StoredSession; NULL if it must be read again
    UNIQUE (workstream, key)
);
CREATE INDEX sessions_by_end ON sessions (workstream, ended, key, revision);

-- Where work stood at a moment. A workstream's branch, CLI and age are queries of this table.
CREATE TABLE stops (
    id INTEGER PRIMARY KEY,
    workstream TEXT NOT NULL REFERENCES workstreams ON DELETE CASCADE,
    session TEXT,                           -- NULL for a pull, or a workstream that began with a note
    at REAL NOT NULL,
    branch TEXT NOT NULL,
    head TEXT NOT NULL,
    base TEXT NOT NULL,                     -- the commit at which that work began
    cli TEXT NOT NULL,
    source TEXT NOT NULL,
    mode TEXT NOT NULL,
    claims_branch INTEGER NOT NULL,         -- whether a plain launch on that branch may continue it
    FOREIGN KEY (workstream, session) REFERENCES sessions (workstream, key) ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE INDEX stops_by_time ON stops (workstream, at);
CREATE INDEX stops_by_session ON stops (workstream, session);

-- One row for each command, so that it can be undone as a whole.
CREATE TABLE edits (
    id INTEGER PRIMARY KEY,
    workstream TEXT NOT NULL REFERENCES workstreams ON DELETE CASCADE,
    pulled_as TEXT,                         -- its key in the ref; NULL if it was made here
    changed REAL NOT NULL,                  -- when it was made or undone
    is_undone INTEGER NOT NULL DEFAULT 0,
    batch BLOB NOT NULL,                    -- edits.Batch
    UNIQUE (workstream, pulled_as)
);

CREATE TABLE versions (
    workstream TEXT NOT NULL REFERENCES workstreams ON DELETE CASCADE,
    version INTEGER NOT NULL,
    goal TEXT NOT NULL,
    at REAL NOT NULL,
    source TEXT NOT NULL,
    inputs TEXT NOT NULL,                   -- a digest of its sessions and edits; '' if they are the present ones
    root TEXT NOT NULL,
    text TEXT NOT NULL,
    items BLOB NOT NULL,                    -- a list of page.Item
    PRIMARY KEY (workstream, version)
);

CREATE TABLE instincts (
    id TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    forgotten REAL NOT NULL
);

-- An instinct's confidence is computed from these.
CREATE TABLE evidence (
    instinct TEXT NOT NULL REFERENCES instincts ON DELETE CASCADE,
    kind TEXT NOT NULL,
    at REAL NOT NULL,
    session TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX evidence_by_instinct ON evidence (instinct);

-- Repository files that may join a briefing.
CREATE TABLE approvals (path TEXT PRIMARY KEY, digest TEXT NOT NULL);

-- Salted digests of erased texts.
CREATE TABLE erasures (salt TEXT PRIMARY KEY, length INTEGER NOT NULL, hint TEXT NOT NULL, digest TEXT NOT NULL);

-- Shared workstreams that were deleted here, which a pull leaves out.
CREATE TABLE removed (workstream TEXT PRIMARY KEY);

-- The sessions whose passages are out of date. passages.py makes the index, since it needs FTS5 and the rest does not.
CREATE TABLE unindexed (session INTEGER NOT NULL);
CREATE TRIGGER session_added AFTER INSERT ON sessions BEGIN INSERT INTO unindexed VALUES (new.id); END;
CREATE TRIGGER session_changed AFTER UPDATE OF content ON sessions BEGIN INSERT INTO unindexed VALUES (new.id); END;
CREATE TRIGGER session_deleted AFTER DELETE ON sessions BEGIN INSERT INTO unindexed VALUES (old.id); END;

-- Times are seconds since 1970. The large columns come last, so that a listing need not read them.
CREATE TABLE jobs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    task_hash TEXT NOT NULL,
    created INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    -- NULL while the job is open.
    ended INTEGER,
    is_unread INTEGER NOT NULL DEFAULT 0,
    call TEXT NOT NULL,
    -- NULL while the job is open, and for one that was cancelled.
    digest TEXT,
    -- NULL once the job has ended.
    task TEXT
) STRICT;
CREATE INDEX open_jobs ON jobs (number) WHERE ended IS NULL;
CREATE INDEX jobs_by_task ON jobs (task_hash);

CREATE TABLE patches (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    supersedes TEXT,
    made INTEGER NOT NULL,
    -- It has yet to reach the inbox.
    is_due INTEGER NOT NULL,
    -- Its agent has cancelled it.
    is_cancelled INTEGER NOT NULL DEFAULT 0,
    -- The last one seen, since the patch directory may be cleaned.
    verdict TEXT
) STRICT;

-- The name under which this store's jobs go through Redis.
CREATE TABLE origin (name TEXT NOT NULL) STRICT;
INSERT INTO origin VALUES (lower(hex(randomblob(6))));

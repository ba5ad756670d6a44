CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE reviews (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  record TEXT NOT NULL,
  id TEXT NOT NULL AS (record ->> 'id') STORED,
  state TEXT NOT NULL AS (record ->> 'state') STORED,
  verdict_is_due INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX reviews_by_id ON reviews (id);
CREATE VIEW latest_reviews AS
  SELECT * FROM reviews WHERE number IN (SELECT max(number) FROM reviews GROUP BY id);

-- The patch that last arrived under each name.
CREATE TABLE sources (name TEXT PRIMARY KEY, id TEXT NOT NULL) STRICT;

-- The bytes that were read from the inbox.
CREATE TABLE submissions (
  review INTEGER PRIMARY KEY REFERENCES reviews,
  header TEXT NOT NULL,
  bytes BLOB NOT NULL
) STRICT;

CREATE TABLE changes (
  review INTEGER NOT NULL REFERENCES reviews,
  position INTEGER NOT NULL,
  record TEXT NOT NULL,
  PRIMARY KEY (review, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE blobs (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;

CREATE TABLE audit (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  time INTEGER NOT NULL,
  id TEXT NOT NULL,
  event TEXT NOT NULL,
  actor TEXT NOT NULL,
  detail TEXT NOT NULL
) STRICT;
CREATE TRIGGER audit_is_never_changed BEFORE UPDATE ON audit
  BEGIN SELECT RAISE(ABORT, 'the audit log only grows'); END;
CREATE TRIGGER audit_is_never_cut BEFORE DELETE ON audit
  BEGIN SELECT RAISE(ABORT, 'the audit log only grows'); END;

-- Inbox entries that were dealt with, and could not be removed.
CREATE TABLE stuck_entries (identity TEXT PRIMARY KEY) STRICT;

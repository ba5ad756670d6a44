-- Whether `blobs` has the files of the review. Once it is closed, `diffs` takes their place.
ALTER TABLE reviews ADD COLUMN has_files INTEGER NOT NULL DEFAULT 1;
CREATE INDEX reviews_with_files ON reviews (number) WHERE has_files;

CREATE TABLE diffs (
  review INTEGER NOT NULL REFERENCES reviews,
  position INTEGER NOT NULL,
  hunks TEXT NOT NULL,
  is_latin1 INTEGER NOT NULL,
  PRIMARY KEY (review, position)
) STRICT;

-- A review has a list of checks, where it had one or none.
UPDATE reviews SET record = json_set(
  json_remove(record, '$.check'),
  '$.checks', json_array(record -> '$.check'),
  '$.planned', json_array(record ->> '$.check.command')
) WHERE record ->> '$.check' IS NOT NULL;

-- How the checks went without a patch, by a hash of the commit and of all else that bears on them.
CREATE TABLE baselines (number INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, record TEXT NOT NULL) STRICT;

-- Which of a review's changed lines repeat one shape.
CREATE TABLE groupings (review INTEGER PRIMARY KEY REFERENCES reviews, record TEXT NOT NULL) STRICT;

-- All that the failed checks of the latest reviews have printed, as a list of [before, after].
CREATE TABLE outputs (review INTEGER PRIMARY KEY REFERENCES reviews, record TEXT NOT NULL) STRICT;

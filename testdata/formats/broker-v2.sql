CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE reviews (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  record TEXT NOT NULL,
  id TEXT NOT NULL AS (record ->> 'id') STORED,
  state TEXT NOT NULL AS (record ->> 'state') STORED,
  verdict_is_due INTEGER NOT NULL DEFAULT 1
, has_files INTEGER NOT NULL DEFAULT 1) STRICT;
CREATE INDEX reviews_by_id ON reviews (id);
CREATE VIEW latest_reviews AS
  SELECT * FROM reviews WHERE number IN (SELECT max(number) FROM reviews GROUP BY id);
CREATE TABLE sources (name TEXT PRIMARY KEY, id TEXT NOT NULL) STRICT;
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
CREATE TABLE stuck_entries (identity TEXT PRIMARY KEY) STRICT;
CREATE INDEX reviews_with_files ON reviews (number) WHERE has_files;
CREATE TABLE diffs (
  review INTEGER NOT NULL REFERENCES reviews,
  position INTEGER NOT NULL,
  hunks TEXT NOT NULL,
  is_latin1 INTEGER NOT NULL,
  PRIMARY KEY (review, position)
) STRICT;
INSERT INTO settings (name, value) VALUES ('repository', '"/no/longer/there"');
INSERT INTO reviews (number, record, verdict_is_due, has_files) VALUES (1, '{"id":"patch-0c639e54721c","diff_hash":"0c639e54721cf8e35b1596190dcc3e113db6f3404b6846988385a1f3a5fcdab7","content_hash":"","title":"Add .npmrc","source":"refused.diff","received":1798194640,"state":"refused","code":"protected","reason":"It touches what is protected: .npmrc (a credential file).","next_step":"Leave that out, or ask a person to start the broker with `--allow` for that path.","base":"","size":{"files":0,"added":0,"removed":0},"warnings":[],"supersedes":null,"reverts":null,"delivery":null}', 0, 0);
INSERT INTO reviews (number, record, verdict_is_due, has_files) VALUES (2, '{"id":"patch-72efec07b94a","diff_hash":"72efec07b94a3c576a9fa0989f9ac26e85baf1f308257b40b6d9017a8c05c0c8","content_hash":"cf735a0da4ce73e2566001438aa89b8ee83479e05ca7dc575d6cde2c3568268d","title":"Add c.js","source":"rejected.diff","received":1798194641,"state":"rejected","code":null,"reason":"Not needed","next_step":"Act on the reason. The same diff would get the same answer.","base":"661271b97967548fcf8dd9459d5b6d76ae5d4f0a","size":{"files":1,"added":1,"removed":0},"warnings":[],"supersedes":null,"reverts":null,"delivery":null}', 0, 0);
INSERT INTO reviews (number, record, verdict_is_due, has_files) VALUES (3, '{"id":"patch-78613c2699e7","diff_hash":"78613c2699e7d53b9307a31356c28e690053c08d1fe07c28212517cac155b5d1","content_hash":"282b608564094f6eeb5fef26d8cf1dfb8cb1e2d8651f04c9b89094369e467857","title":"Update b.js","source":"reverted.diff","received":1798194643,"state":"reverted","code":null,"reason":"A person rolled it back with patch-210eaec87203. It is on main, as 5cef50ac6105.","next_step":"Ask what was wrong before you submit it again.","base":"661271b97967548fcf8dd9459d5b6d76ae5d4f0a","size":{"files":1,"added":1,"removed":1},"warnings":[],"supersedes":null,"reverts":null,"delivery":{"destination":{"method":"merge","branch":"main"},"parent":"661271b97967548fcf8dd9459d5b6d76ae5d4f0a","signature":{"name":"Reviewer","email":"r@example.com","date":"1798194644 +0000"},"message":"Update b.js\n\nRegraft-Patch: patch-78613c2699e7\n","branch":"regraft/patch-78613c2699e7","commit":"f160e40748cedc1ead767f13d74b24530b2b69db","url":null,"failures":0,"retry_at":0}}', 0, 0);
INSERT INTO reviews (number, record, verdict_is_due, has_files) VALUES (4, '{"id":"patch-210eaec87203","diff_hash":"210eaec872030ba057eef602716aa474974f50317099a9a261d620caa32fff37","content_hash":"20b2d077190136241e250e05acb21583688512f3e7e8e28537e2962cf66f6623","title":"Revert \"Update b.js\"","source":"","received":1798194645,"state":"merged","code":null,"reason":"It is on main, as 5cef50ac6105.","next_step":"Go on from the files as they are now.","base":"f160e40748cedc1ead767f13d74b24530b2b69db","size":{"files":1,"added":1,"removed":1},"warnings":[],"supersedes":null,"reverts":3,"delivery":{"destination":{"method":"merge","branch":"main"},"parent":"f160e40748cedc1ead767f13d74b24530b2b69db","signature":{"name":"Reviewer","email":"r@example.com","date":"1798194645 +0000"},"message":"Revert \"Update b.js\"\n\nThis reverts commit f160e40748cedc1ead767f13d74b24530b2b69db.\n\nRegraft-Patch: patch-210eaec87203\n","branch":"regraft/patch-210eaec87203","commit":"5cef50ac6105ecc3a53d6de59ebf4f8fdb3ac036","url":null,"failures":0,"retry_at":0}}', 0, 0);
INSERT INTO reviews (number, record, verdict_is_due, has_files) VALUES (5, '{"id":"patch-b2f91f3dc638","diff_hash":"b2f91f3dc638081e85c83da6b6128ad93a77680bec473181d54583258a1b87fc","content_hash":"2d76e2ca0bace7bbf4746d876c541ceff10682d777b51833270e414aec2b08ea","title":"Say it in Spanish","source":"pending.patch","received":1798194647,"state":"pending","code":null,"reason":"It passed validation, and waits for a person.","next_step":"Wait, or build on it with `on_patch`.","base":"5cef50ac6105ecc3a53d6de59ebf4f8fdb3ac036","size":{"files":2,"added":2,"removed":1},"warnings":[{"code":"executable","file":"run.sh","text":"This is a new executable."}],"supersedes":null,"reverts":null,"delivery":null}', 0, 1);
INSERT INTO sources (name, id) VALUES ('refused.diff', 'patch-0c639e54721c');
INSERT INTO sources (name, id) VALUES ('rejected.diff', 'patch-72efec07b94a');
INSERT INTO sources (name, id) VALUES ('reverted.diff', 'patch-78613c2699e7');
INSERT INTO sources (name, id) VALUES ('pending.patch', 'patch-b2f91f3dc638');
INSERT INTO submissions (review, header, bytes) VALUES (1, 'null', X'64696666202D2D67697420612F2E6E706D726320622F2E6E706D72630A6E65772066696C65206D6F6465203130303634340A696E64657820303030303030302E2E353837626536620A2D2D2D202F6465762F6E756C6C0A2B2B2B20622F2E6E706D72630A4040202D302C30202B312040400A2B780A');
INSERT INTO submissions (review, header, bytes) VALUES (2, 'null', X'64696666202D2D67697420612F632E6A7320622F632E6A730A6E65772066696C65206D6F6465203130303634340A696E64657820303030303030302E2E306166633630340A2D2D2D202F6465762F6E756C6C0A2B2B2B20622F632E6A730A4040202D302C30202B312040400A2B313B0A');
INSERT INTO submissions (review, header, bytes) VALUES (3, 'null', X'64696666202D2D67697420612F622E6A7320622F622E6A730A696E64657820343932386632392E2E34663161323161203130303634340A2D2D2D20612F622E6A730A2B2B2B20622F622E6A730A4040202D31202B312040400A2D74776F28293B0A2B646F7328293B0A');
INSERT INTO submissions (review, header, bytes) VALUES (5, '{"title":"Say it in Spanish","tool":"ast_migrate_cjs_to_esm","arguments":{"only":[]},"workspace":".","supersedes":null,"report":{"files":{"converted":1}},"findings":[{"level":"review","file":"a.js","line":1,"column":1,"code":"umd","reason":"A reason.","next_step":"A step."}]}', X'7B22726567726166745F7061746368223A312C227469746C65223A2253617920697420696E205370616E697368222C22746F6F6C223A226173745F6D6967726174655F636A735F746F5F65736D222C22617267756D656E7473223A7B226F6E6C79223A5B5D7D2C22776F726B7370616365223A222E222C2273757065727365646573223A6E756C6C2C227265706F7274223A7B2266696C6573223A7B22636F6E766572746564223A317D7D2C2266696E64696E6773223A5B7B226C6576656C223A22726576696577222C2266696C65223A22612E6A73222C226C696E65223A312C22636F6C756D6E223A312C22636F6465223A22756D64222C22726561736F6E223A224120726561736F6E2E222C226E6578745F73746570223A224120737465702E227D5D7D0A64696666202D2D67697420612F612E6A7320622F612E6A730A696E64657820393262646139362E2E64383665393034203130303634340A2D2D2D20612F612E6A730A2B2B2B20622F612E6A730A4040202D31202B312040400A2D6F6E6528293B0A2B756E6F28293B0A64696666202D2D67697420612F72756E2E736820622F72756E2E73680A6E65772066696C65206D6F6465203130303735350A696E64657820303030303030302E2E666131316136610A2D2D2D202F6465762F6E756C6C0A2B2B2B20622F72756E2E73680A4040202D302C30202B312040400A2B6563686F0A');
INSERT INTO changes (review, position, record) VALUES (2, 0, '{"old":null,"new":{"path":"c.js","executable":false,"blob":"0afc6045cfe8a72a20a12683e24b4a0458ccefa7"},"added":1,"removed":0}');
INSERT INTO changes (review, position, record) VALUES (3, 0, '{"old":{"path":"b.js","executable":false,"blob":"4928f295464822dd77e0d5d7ff9ba51f7492faba"},"new":{"path":"b.js","executable":false,"blob":"4f1a21af4566c84025e31c77da4e7f9d6b03ef6d"},"added":1,"removed":1}');
INSERT INTO changes (review, position, record) VALUES (4, 0, '{"old":{"path":"b.js","executable":false,"blob":"4f1a21af4566c84025e31c77da4e7f9d6b03ef6d"},"new":{"path":"b.js","executable":false,"blob":"4928f295464822dd77e0d5d7ff9ba51f7492faba"},"added":1,"removed":1}');
INSERT INTO changes (review, position, record) VALUES (5, 0, '{"old":{"path":"a.js","executable":false,"blob":"92bda96caea9f2178bade2e33abcab0a746a7e2f"},"new":{"path":"a.js","executable":false,"blob":"d86e9045ef3430b9954c422616e1c521a937f894"},"added":1,"removed":1}');
INSERT INTO changes (review, position, record) VALUES (5, 1, '{"old":null,"new":{"path":"run.sh","executable":true,"blob":"fa11a6a9c54797a8f68963af8ffc4d92bbffc660"},"added":1,"removed":0}');
INSERT INTO blobs (hash, bytes) VALUES ('92bda96caea9f2178bade2e33abcab0a746a7e2f', X'6F6E6528293B0A');
INSERT INTO blobs (hash, bytes) VALUES ('d86e9045ef3430b9954c422616e1c521a937f894', X'756E6F28293B0A');
INSERT INTO blobs (hash, bytes) VALUES ('fa11a6a9c54797a8f68963af8ffc4d92bbffc660', X'6563686F0A');
INSERT INTO audit (number, time, id, event, actor, detail) VALUES (1, 1798194640, 'patch-0c639e54721c', 'refused', 'broker', 'It touches what is protected: .npmrc (a credential file).');
INSERT INTO audit (number, time, id, event, actor, detail) VALUES (2, 1798194641, 'patch-72efec07b94a', 'pending', 'broker', 'It passed validation, and waits for a person.');
INSERT INTO audit (number, time, id, event, actor, detail) VALUES (3, 1798194642, 'patch-72efec07b94a', 'rejected', 'terminal', 'Not needed');
INSERT INTO audit (number, time, id, event, actor, detail) VALUES (4, 1798194643, 'patch-78613c2699e7', 'pending', 'broker', 'It passed validation, and waits for a person.');
INSERT INTO audit (number, time, id, event, actor, detail) VALUES (5, 1798194644, 'patch-78613c2699e7', 'approved', 'terminal', 'A person approved it (content 282b608564094f6eeb5fef26d8cf1dfb8cb1e2d8651f04c9b89094369e467857), to commit to main.');
INSERT INTO audit (number, time, id, event, actor, detail) VALUES (6, 1798194645, 'patch-78613c2699e7', 'merged', 'broker', 'It is on main, as f160e40748ce.');
INSERT INTO audit (number, time, id, event, actor, detail) VALUES (7, 1798194645, 'patch-210eaec87203', 'approved', 'terminal', 'A person approved it (content 20b2d077190136241e250e05acb21583688512f3e7e8e28537e2962cf66f6623), to commit to main.');
INSERT INTO audit (number, time, id, event, actor, detail) VALUES (8, 1798194646, 'patch-210eaec87203', 'merged', 'broker', 'It is on main, as 5cef50ac6105.');
INSERT INTO audit (number, time, id, event, actor, detail) VALUES (9, 1798194646, 'patch-78613c2699e7', 'reverted', 'broker', 'A person rolled it back with patch-210eaec87203. It is on main, as 5cef50ac6105.');
INSERT INTO audit (number, time, id, event, actor, detail) VALUES (10, 1798194647, 'patch-b2f91f3dc638', 'pending', 'broker', 'It passed validation, and waits for a person.');
INSERT INTO diffs (review, position, hunks, is_latin1) VALUES (2, 0, '@@ -0,0 +1 @@
+1;
', 0);
INSERT INTO diffs (review, position, hunks, is_latin1) VALUES (3, 0, '@@ -1 +1 @@
-two();
+dos();
', 0);
INSERT INTO diffs (review, position, hunks, is_latin1) VALUES (4, 0, '@@ -1 +1 @@
-dos();
+two();
', 0);
PRAGMA user_version = 2;

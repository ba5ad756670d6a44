BEGIN TRANSACTION;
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
INSERT INTO "jobs" VALUES(1,'job-3b2a7ad49044','source_edit {"file":"c.js","new_text":"1;\n","title":"Add c"}','d7a09342740b0d2a96fc1b582fcde8ead3213973777304b2fc3c6525f5146b64',1798210426,1,1798210426,0,'{"tool":"source_edit","arguments":{"file":"c.js","new_text":"1;\n","title":"Add c"}}','{"change":{"made":{"patch":{"id":"patch-828127758d50","title":"Add c","size":"1 file (+1 -0)","supersedes":null,"touched":[["c.js"],1]}},"account":[],"findings":[]}}',NULL);
INSERT INTO "jobs" VALUES(2,'job-c218e236fe9b','source_edit {"file":"c.js","old_text":"x","new_text":"y"}','ff6add1796753635cd7dc0b9a6dd8c7675df2932f2f94b1b87392ab8d462ca51',1798210426,1,1798210426,0,'{"tool":"source_edit","arguments":{"file":"c.js","old_text":"x","new_text":"y"}}','{"failure":{"cause":"c.js does not exist in the workspace","remedy":"Name a path relative to the workspace, such as: ., a.js, b.js.","blame":{"path":"c.js"},"nearest":null}}',NULL);
INSERT INTO "jobs" VALUES(3,'job-31065de27740','source_edit {"file":"z.js","new_text":"2;\n"}','9bc42eb709887d9d085695d832811e6c95961f31e9e4404ad7bb1243264b376c',1798210426,1,1798210427,0,'{"tool":"source_edit","arguments":{"file":"z.js","new_text":"2;\n"}}',NULL,NULL);
INSERT INTO "jobs" VALUES(4,'job-32b60e062f60','ast_rewrite {"pattern":"nowhere()","replacement":"never()"}','9e7327074357896d87cfeea8f3f51525cdddf7306bc258f221dcd2c155d87948',1798210428,1,1798210428,0,'{"tool":"ast_rewrite","arguments":{"pattern":"nowhere()","replacement":"never()"}}','{"change":{"made":{"nothing":{"why":"Nothing to change"}},"account":[["Matches","none in 2 files"],["Parsed as","call_expression[identifier:nowhere arguments[( )]]"]],"findings":[]}}',NULL);
INSERT INTO "jobs" VALUES(5,'job-4e4120153e02','ast_search {"pattern":"one()"}','16473594467c9eee2ecf4291afe2b05c7ba52273869a76c5cddc180778f31987',1798210433,0,1798210433,0,'{"tool":"ast_search","arguments":{"pattern":"one()"}}','{"list":{"headline":"1 match in 1 file, of 2 searched.","parsed_as":null,"not_seen":null,"rows":[{"label":"a.js:2:1:","text":"one();"}]}}',NULL);
INSERT INTO "jobs" VALUES(6,'job-6b3580c04745','ast_migrate_cjs_to_esm {"target_node":"22.12","esm_only":true,"path":"."}','21e436eb5a7603c41a0ea123a99f6efb72c411f0e0f780a22eb74462d449d1e5',1798210433,1,NULL,0,'{"tool":"ast_migrate_cjs_to_esm","arguments":{"target_node":"22.12","esm_only":true,"path":"."}}',NULL,'{"request":{"tool":"ast_migrate_cjs_to_esm","arguments":{"only":["."],"target_node":"22.12","esm_only":true}},"pending":null,"title":null}');
INSERT INTO "jobs" VALUES(7,'job-ec9b42b058c7','ast_rewrite {"rule":"pattern: one()","replacement":"one(2)","expected_count":1,"path":"a.js"}','957ef045fca4641b179b238cadb614762b4a343ac53125a339648174eb29cd5c',1798210433,0,NULL,0,'{"tool":"ast_rewrite","arguments":{"rule":"pattern: one()","replacement":"one(2)","expected_count":1,"path":"a.js"}}',NULL,'{"request":{"tool":"ast_rewrite","arguments":{"rule":"pattern: one()","only":["a.js"],"replacement":"one(2)","expected_count":1}},"pending":null,"title":null}');
INSERT INTO "jobs" VALUES(8,'job-3c6016fd2028','ast_rename_symbol {"file":"a.js","symbol":"one","new_name":"uno","line":1}','e88bf5966fde2271fc23228aba9dc2c327e7e10578da7d51811b5262ac101181',1798210433,0,NULL,0,'{"tool":"ast_rename_symbol","arguments":{"file":"a.js","symbol":"one","new_name":"uno","line":1}}',NULL,'{"request":{"tool":"ast_rename_symbol","arguments":{"file":"a.js","symbol":"one","line":1,"new_name":"uno"}},"pending":null,"title":null}');
INSERT INTO "jobs" VALUES(9,'job-312cdbc9c233','ast_move_file {"from":"b.js","to":"lib/b.js"}','b411d34712d61ed96939ff100444ed422ddab8ef4dba86859f7085a57440d4fa',1798210433,0,NULL,0,'{"tool":"ast_move_file","arguments":{"from":"b.js","to":"lib/b.js"}}',NULL,'{"request":{"tool":"ast_move_file","arguments":{"from":"b.js","to":"lib/b.js"}},"pending":null,"title":null}');
INSERT INTO "jobs" VALUES(10,'job-3c9a3ca1a987','source_edit {"file":"a.js","old_text":"one(1)","...atch":"patch-e4de0f181a44","title":"Pass three"}','19beb67460442dc9422e98d93624c238d5156cd8376316f78ecb386ce499a7a9',1798210433,0,NULL,0,'{"tool":"source_edit","arguments":{"file":"a.js","old_text":"one(1)","new_text":"one(3)","on_patch":"patch-e4de0f181a44","title":"Pass three"}}',NULL,'{"request":{"tool":"source_edit","arguments":{"file":"a.js","old_text":"one(1)","new_text":"one(3)"}},"pending":"{\"regraft_patch\":1,\"title\":\"Rewrite one() to one(1)\",\"tool\":\"ast_rewrite\",\"arguments\":{\"pattern\":\"one()\",\"only\":[],\"replacement\":\"one(1)\",\"expected_count\":null},\"workspace\":\".\",\"supersedes\":null,\"report\":{\"matches\":1,\"rewritten\":1,\"files_searched\":2,\"parsed_as\":null},\"findings\":[]}\ndiff --git a/a.js b/a.js\nindex 23fda35b54da8e899911f6458ce0ee4265cd9d97..0dece07340b3fa3ecdd419abf1c07a243f4b4fae 100644\n--- a/a.js\n+++ b/a.js\n@@ -1,2 +1,2 @@\n const one = require(''./b'');\n-one();\n+one(1);\n","title":"Pass three"}');
INSERT INTO "jobs" VALUES(11,'job-fd7c12cd553d','ast_search {"pattern":"require($A)","path":"a.js"}','29f8f39eda0f356733fd7cb670bc09da7814dda1a5eccfb64346c66b06909589',1798210438,0,NULL,0,'{"tool":"ast_search","arguments":{"pattern":"require($A)","path":"a.js"}}',NULL,'{"request":{"tool":"ast_search","arguments":{"pattern":"require($A)","only":["a.js"]}},"pending":null,"title":null}');
INSERT INTO "jobs" VALUES(12,'job-2ae5be2781ba','ast_find_references {"file":"a.js","symbol":"one","line":1}','adc36ca81639c27dbfd784dd3cc7dc325014d5fa51b88f95a1acfd188b85c8e7',1798210443,0,NULL,0,'{"tool":"ast_find_references","arguments":{"file":"a.js","symbol":"one","line":1}}',NULL,'{"request":{"tool":"ast_find_references","arguments":{"file":"a.js","symbol":"one","line":1}},"pending":null,"title":null}');
INSERT INTO "jobs" VALUES(13,'job-3bf796290bcf','source_read {"path":"a.js","line":1}','c8e28bc75312cae7eee188311f790668394e03158753cd362b42dbcae4bfe46f',1798210448,0,NULL,0,'{"tool":"source_read","arguments":{"path":"a.js","line":1}}',NULL,'{"request":{"tool":"source_read","arguments":{"path":"a.js","line":1,"symbol":null}},"pending":null,"title":null}');
CREATE TABLE origin (name TEXT NOT NULL) STRICT;
INSERT INTO "origin" VALUES('9dccc4706498');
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
INSERT INTO "patches" VALUES(1,'patch-828127758d50','Add c',NULL,1798212611,0,0,'{"regraft_verdict":1,"id":"patch-828127758d50","state":"rejected","code":null,"reason":"Not needed","next_step":"Act on the reason. The same diff would get the same answer.","source":"patch-828127758d50.patch","commit":null,"branch":null,"url":null}');
CREATE INDEX open_jobs ON jobs (number) WHERE ended IS NULL;
CREATE INDEX jobs_by_task ON jobs (task_hash);
COMMIT;
PRAGMA user_version = 1;

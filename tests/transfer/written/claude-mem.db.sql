-- Three tables of a store that claude-mem 13.25.3 wrote.
CREATE TABLE "observations" (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        memory_session_id TEXT NOT NULL,
        project TEXT NOT NULL,
        text TEXT,
        type TEXT NOT NULL,
        title TEXT,
        subtitle TEXT,
        facts TEXT,
        narrative TEXT,
        concepts TEXT,
        files_read TEXT,
        files_modified TEXT,
        prompt_number INTEGER,
        created_at TEXT NOT NULL,
        created_at_epoch INTEGER NOT NULL, discovery_tokens INTEGER DEFAULT 0, content_hash TEXT, generated_by_model TEXT, relevance_count INTEGER DEFAULT 0, merged_into_project TEXT, agent_type TEXT, agent_id TEXT, metadata TEXT, synced_at INTEGER, origin_device_id TEXT, origin_local_id TEXT, sync_rev TEXT NOT NULL DEFAULT '1',
        FOREIGN KEY(memory_session_id) REFERENCES sdk_sessions(memory_session_id) ON DELETE CASCADE ON UPDATE CASCADE
      );
INSERT INTO "observations" VALUES(1,'memory-1','shop',NULL,'decision','Prices are stored in cents','Floats lost a cent on large carts','["Every price column is an integer"]','Rounding per line gave totals that differed from the invoice.','["trade-off"]','[]','["cart.py"]',1,'2026-03-01T09:00:00.000Z',1772355600000,0,'2ea7831d46962036',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1');
INSERT INTO "observations" VALUES(2,'memory-1','shop',NULL,'change','Renamed the cart module',NULL,'[]',NULL,'[]','[]','[]',1,'2026-03-01T09:00:00.000Z',1772355600000,0,'48f8d9f3c5d5dbe7',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1');
INSERT INTO "observations" VALUES(3,'memory-1','shop',NULL,'sensitive','The salary of the new hire',NULL,'[]',NULL,'[]','[]','[]',1,'2026-03-01T09:00:00.000Z',1772355600000,0,'45746de28de7d2cf',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1');
INSERT INTO "observations" VALUES(4,'memory-2','shop/fix-tax',NULL,'bugfix','Tax was rounded twice',NULL,'[]','Round once, on the total.','[]','[]','[]',1,'2026-03-01T09:00:00.000Z',1772355600000,0,'001fefd2acd34cae',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'1');
CREATE TABLE sdk_sessions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        content_session_id TEXT NOT NULL,
        memory_session_id TEXT UNIQUE,
        project TEXT NOT NULL,
        platform_source TEXT NOT NULL DEFAULT 'claude',
        user_prompt TEXT,
        started_at TEXT NOT NULL,
        started_at_epoch INTEGER NOT NULL,
        completed_at TEXT,
        completed_at_epoch INTEGER,
        status TEXT CHECK(status IN ('active', 'completed', 'failed')) NOT NULL DEFAULT 'active'
      , worker_port INTEGER, prompt_counter INTEGER DEFAULT 0, custom_title TEXT, observed_model TEXT, observed_billing TEXT);
INSERT INTO "sdk_sessions" VALUES(1,'content-1','memory-1','shop','claude','Fix the cart','2026-12-31T04:47:50.971Z',1798692470971,NULL,NULL,'active',NULL,0,NULL,NULL,NULL);
INSERT INTO "sdk_sessions" VALUES(2,'content-2','memory-2','shop/fix-tax','claude','Fix the cart','2026-12-31T04:47:50.977Z',1798692470977,NULL,NULL,'active',NULL,0,NULL,NULL,NULL);
CREATE TABLE "session_summaries" (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        memory_session_id TEXT NOT NULL,
        project TEXT NOT NULL,
        request TEXT,
        investigated TEXT,
        learned TEXT,
        completed TEXT,
        next_steps TEXT,
        files_read TEXT,
        files_edited TEXT,
        notes TEXT,
        prompt_number INTEGER,
        created_at TEXT NOT NULL,
        created_at_epoch INTEGER NOT NULL, discovery_tokens INTEGER DEFAULT 0, merged_into_project TEXT, synced_at INTEGER, origin_device_id TEXT, origin_local_id TEXT, sync_rev TEXT NOT NULL DEFAULT '1',
        FOREIGN KEY(memory_session_id) REFERENCES sdk_sessions(memory_session_id) ON DELETE CASCADE ON UPDATE CASCADE
      );
INSERT INTO "session_summaries" VALUES(1,'memory-1','shop','Fix the cart','cart.py','Floats drift','Moved to cents','None','[]','[]',NULL,1,'2026-12-31T04:47:50.981Z',1798692470981,0,NULL,NULL,NULL,NULL,'1');

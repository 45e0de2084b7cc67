-- +goose NO TRANSACTION
-- +goose Up

-- session_hash is a row's collector, agent and session as one number. Queries
-- count and match sessions by it, which spares them reading the sessions' ids.
-- Rows that were stored before are not rewritten: theirs is worked out when read.

ALTER TABLE raw_uses ADD COLUMN IF NOT EXISTS session_hash UInt64
    MATERIALIZED cityHash64(cityHash64(collector), cityHash64(agent), session);

ALTER TABLE raw_shadows ADD COLUMN IF NOT EXISTS session_hash UInt64
    MATERIALIZED cityHash64(cityHash64(collector), cityHash64(agent), session);

ALTER TABLE raw_verdicts ADD COLUMN IF NOT EXISTS session_hash UInt64
    MATERIALIZED cityHash64(cityHash64(collector), cityHash64(agent), session);

ALTER TABLE raw_checks ADD COLUMN IF NOT EXISTS session_hash UInt64
    MATERIALIZED cityHash64(cityHash64(collector), cityHash64(agent), session);

ALTER TABLE raw_decisions ADD COLUMN IF NOT EXISTS session_hash UInt64
    MATERIALIZED cityHash64(cityHash64(collector), cityHash64(agent), session);

ALTER TABLE raw_requests ADD COLUMN IF NOT EXISTS session_hash UInt64
    MATERIALIZED cityHash64(cityHash64(collector), cityHash64(agent), session);

-- A LowCardinality column's values are hashed once for each block, so large blocks pay.

CREATE OR REPLACE VIEW sessions AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral
FROM raw_sessions FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0;

CREATE OR REPLACE VIEW uses AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral, session_hash
FROM raw_uses FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0;

CREATE OR REPLACE VIEW shadows AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral, session_hash
FROM raw_shadows FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0;

CREATE OR REPLACE VIEW verdicts AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral, session_hash
FROM raw_verdicts FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0;

CREATE OR REPLACE VIEW checks AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral, session_hash
FROM raw_checks FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0;

CREATE OR REPLACE VIEW decisions AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral, session_hash
FROM raw_decisions FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0;

CREATE OR REPLACE VIEW requests AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral, session_hash
FROM raw_requests FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0;

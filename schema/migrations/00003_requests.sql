-- +goose NO TRANSACTION
-- +goose Up

-- The table and its view follow the rules in the first two migrations.

CREATE TABLE IF NOT EXISTS raw_requests (
    collector     LowCardinality(String),
    agent         LowCardinality(String),
    session       String,
    started_at    DateTime64(3, 'UTC'),
    machine       LowCardinality(String),
    team          LowCardinality(String),
    repo          LowCardinality(String),
    branch        LowCardinality(String),
    model         LowCardinality(String),
    evidence      LowCardinality(String),
    id            String,
    at            DateTime64(3, 'UTC'),
    skill         LowCardinality(String),
    dir           LowCardinality(String),
    scope         LowCardinality(String),
    outcome       LowCardinality(String),
    instead       LowCardinality(String),
    instead_dir   LowCardinality(String),
    instead_scope LowCardinality(String),
    also_fit      Array(LowCardinality(String)),
    offered       LowCardinality(String),
    revision      UInt64,
    retracted     Bool
) ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(started_at)
ORDER BY (started_at, session, agent, collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1;

CREATE OR REPLACE VIEW requests AS
SELECT * EXCEPT (revision, retracted) FROM raw_requests FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

-- +goose NO TRANSACTION
-- +goose Up

-- An older collector sends none of these, which reads as unknown.

ALTER TABLE raw_heartbeats
    ADD COLUMN IF NOT EXISTS guards            LowCardinality(String),
    ADD COLUMN IF NOT EXISTS policy            LowCardinality(String),
    ADD COLUMN IF NOT EXISTS policy_offered    LowCardinality(String),
    ADD COLUMN IF NOT EXISTS policy_answered   Bool,
    ADD COLUMN IF NOT EXISTS policy_unreadable Bool;

-- The centre writes this table from its registry of ids. No collector can.

CREATE TABLE IF NOT EXISTS raw_enrolments (
    collector   String,
    team        LowCardinality(String),
    enrolled_at DateTime64(3, 'UTC'),
    revoked     Bool,
    revision    UInt64
) ENGINE = ReplacingMergeTree(revision)
ORDER BY collector
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- A collector whose id starts with schema.EphemeralPrefix has its sessions and
-- their transcripts marked.

CREATE OR REPLACE VIEW sessions AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral
FROM raw_sessions FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW uses AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral
FROM raw_uses FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0;

CREATE OR REPLACE VIEW failures AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral
FROM raw_failures FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW writes AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral
FROM raw_writes FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW shadows AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral
FROM raw_shadows FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW verdicts AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral
FROM raw_verdicts FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW checks AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral
FROM raw_checks FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW decisions AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral
FROM raw_decisions FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW requests AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral
FROM raw_requests FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW readings AS
SELECT * EXCEPT (revision), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral FROM raw_readings FINAL;

-- It is no machine, so these views leave it out, whatever it sends.

CREATE OR REPLACE VIEW heartbeats AS
SELECT * EXCEPT (revision) FROM raw_heartbeats FINAL WHERE NOT startsWith(collector, '_ephemeral-');

CREATE OR REPLACE VIEW enrolments AS
SELECT * EXCEPT (revision) FROM raw_enrolments FINAL WHERE NOT startsWith(collector, '_ephemeral-');

CREATE OR REPLACE VIEW installs AS
SELECT * EXCEPT (revision, slot, followed, next_since) REPLACE (
    if(followed AND (current OR next_since < until), next_since, until) AS until,
    toBool(current AND NOT followed) AS current)
FROM (
    SELECT *, count() OVER successor > 0 AS followed, min(since) OVER successor AS next_since
    FROM raw_installs FINAL WHERE NOT startsWith(collector, '_ephemeral-')
    WINDOW successor AS (PARTITION BY collector, if(slot = '', id, slot) ORDER BY since, revision ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING)
);

CREATE OR REPLACE VIEW scripts AS
SELECT * EXCEPT (revision) FROM raw_scripts FINAL WHERE NOT startsWith(collector, '_ephemeral-')
ORDER BY since LIMIT 1 BY collector, repo, skill, dir, file, file_version;

-- The fleet is every collector that was enrolled or heard, and is not revoked.

CREATE OR REPLACE VIEW machines AS
SELECT * EXCEPT (id, enrolled_team, revoked) REPLACE (if(team = '', enrolled_team, team) AS team)
FROM (
    SELECT * FROM (SELECT * REPLACE (CAST(collector AS String) AS collector), true AS heard FROM heartbeats) AS beats
    FULL JOIN (SELECT collector, team AS enrolled_team, enrolled_at, revoked FROM enrolments) AS enrolled USING (collector)
)
WHERE NOT revoked
SETTINGS join_use_nulls = 0;

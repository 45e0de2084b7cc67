-- +goose NO TRANSACTION
-- +goose Up

-- A view shows each row's highest revision, unless that retracts it. A row
-- never leaves its day, so days need not be merged with each other.
--
-- Views have migrations of their own, and know only the name raw_KIND, so they
-- work unchanged where that is a Distributed table. A view's columns are fixed
-- when it is made: replace it after adding a column to its table.

CREATE OR REPLACE VIEW sessions AS
SELECT * EXCEPT (revision, retracted) FROM raw_sessions FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

-- Uses are grouped by columns of thousands of values, each of which is hashed
-- once for each block, so large blocks pay.

CREATE OR REPLACE VIEW uses AS
SELECT * EXCEPT (revision, retracted) FROM raw_uses FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0;

CREATE OR REPLACE VIEW failures AS
SELECT * EXCEPT (revision, retracted) FROM raw_failures FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW writes AS
SELECT * EXCEPT (revision, retracted) FROM raw_writes FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW shadows AS
SELECT * EXCEPT (revision, retracted) FROM raw_shadows FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW verdicts AS
SELECT * EXCEPT (revision, retracted) FROM raw_verdicts FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW checks AS
SELECT * EXCEPT (revision, retracted) FROM raw_checks FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW decisions AS
SELECT * EXCEPT (revision, retracted) FROM raw_decisions FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1;

CREATE OR REPLACE VIEW readings AS
SELECT * EXCEPT (revision) FROM raw_readings FINAL;

CREATE OR REPLACE VIEW heartbeats AS
SELECT * EXCEPT (revision) FROM raw_heartbeats FINAL;

-- A collector that loses its state sends its libraries again, and can't end the
-- states that it has forgotten. So a state also ends where its slot's next begins.

CREATE OR REPLACE VIEW installs AS
SELECT * EXCEPT (revision, slot, followed, next_since) REPLACE (
    if(followed AND (current OR next_since < until), next_since, until) AS until,
    toBool(current AND NOT followed) AS current)
FROM (
    SELECT *, count() OVER successor > 0 AS followed, min(since) OVER successor AS next_since
    FROM raw_installs FINAL
    WINDOW successor AS (PARTITION BY collector, if(slot = '', id, slot) ORDER BY since, revision ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING)
);

-- To such a collector every script is original again, so the first report holds.

CREATE OR REPLACE VIEW scripts AS
SELECT * EXCEPT (revision) FROM raw_scripts FINAL
ORDER BY since LIMIT 1 BY collector, repo, skill, dir, file, file_version;

-- +goose NO TRANSACTION
-- +goose Up

-- The verdicts' key begins with the contest, so finding a few sessions by their
-- start reads their whole days. Conditions on the key's columns hold for all of a
-- row's revisions or for none, so they may be tested before the rest is read.

CREATE OR REPLACE VIEW verdicts AS
SELECT * EXCEPT (revision, retracted), CAST(startsWith(collector, '_ephemeral-') AS Bool) AS ephemeral, session_hash
FROM raw_verdicts FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0,
    optimize_move_to_prewhere_if_final = 1;

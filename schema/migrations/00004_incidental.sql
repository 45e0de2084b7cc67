-- +goose NO TRANSACTION
-- +goose Up

-- A use that was stored before is not incidental, until its collector says so.

ALTER TABLE raw_uses ADD COLUMN IF NOT EXISTS incidental Bool AFTER for_edit;

CREATE OR REPLACE VIEW uses AS
SELECT * EXCEPT (revision, retracted) FROM raw_uses FINAL WHERE NOT retracted
SETTINGS do_not_merge_across_partitions_select_final = 1, max_block_size = 262144, preferred_block_size_bytes = 0;

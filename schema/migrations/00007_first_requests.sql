-- +goose NO TRANSACTION
-- +goose Up

-- first_requests says from when each collector is known to match prompts. A
-- request proves that even if it is later retracted, and its key never changes,
-- so the view needs no FINAL and can be answered by a projection.
--
-- A projection lies inside each part, so it follows merges, erasure and
-- retention. A part that has none yet is read in full, with the same answer.

ALTER TABLE raw_requests MODIFY SETTING deduplicate_merge_projection_mode = 'rebuild', lightweight_mutation_projection_mode = 'rebuild';

ALTER TABLE raw_requests ADD PROJECTION IF NOT EXISTS first_by_collector (SELECT collector, min(started_at) GROUP BY collector);

ALTER TABLE raw_requests MATERIALIZE PROJECTION first_by_collector;

CREATE OR REPLACE VIEW first_requests AS
SELECT collector, min(started_at) AS first_started_at FROM raw_requests GROUP BY collector;

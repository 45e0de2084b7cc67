-- +goose NO TRANSACTION
-- +goose Up

-- An older collector sends none of these, which reads as unknown.

ALTER TABLE raw_heartbeats
    ADD COLUMN IF NOT EXISTS guards            LowCardinality(String),
    ADD COLUMN IF NOT EXISTS policy            LowCardinality(String),
    ADD COLUMN IF NOT EXISTS policy_offered    LowCardinality(String),
    ADD COLUMN IF NOT EXISTS policy_answered   Bool,
    ADD COLUMN IF NOT EXISTS policy_unreadable Bool;

-- An ephemeral collector, whose id starts with schema.EphemeralPrefix, is no machine.

CREATE OR REPLACE VIEW heartbeats AS
SELECT * EXCEPT (revision) FROM raw_heartbeats FINAL WHERE NOT startsWith(collector, '_ephemeral-');

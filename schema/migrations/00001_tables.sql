-- +goose NO TRANSACTION
-- +goose Up

-- A table raw_KIND holds every delivery of every revision of one kind of row,
-- until merges drop the outdated ones. Its columns are the JSON names of the
-- fields in package schema.
--
-- No column of a partition or sorting key may change between revisions. Every
-- key holds the session, so sharding by session keeps a row's revisions together.
-- Old days are merged into one part, which makes FINAL free for them.

CREATE TABLE IF NOT EXISTS raw_sessions (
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
    cwd           String,
    ended_at      DateTime64(3, 'UTC'),
    agent_version LowCardinality(String),
    source        LowCardinality(String),
    input_tokens  UInt64,
    cached_tokens UInt64,
    output_tokens UInt64,
    skills_offered UInt64,
    listing_tokens UInt64,
    bare          Array(LowCardinality(String)),
    unlisted      Array(LowCardinality(String)),
    revision      UInt64,
    retracted     Bool
) ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(started_at)
ORDER BY (started_at, session, agent, collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1;

CREATE TABLE IF NOT EXISTS raw_uses (
    collector  LowCardinality(String),
    agent      LowCardinality(String),
    session    String,
    started_at DateTime64(3, 'UTC'),
    machine    LowCardinality(String),
    team       LowCardinality(String),
    repo       LowCardinality(String),
    branch     LowCardinality(String),
    model      LowCardinality(String),
    evidence   LowCardinality(String),
    id         String,
    at         DateTime64(3, 'UTC'),
    skill      LowCardinality(String),
    dir        LowCardinality(String),
    scope      LowCardinality(String),
    version    LowCardinality(String),
    via        LowCardinality(String),
    part       LowCardinality(String),
    subagent   Bool,
    rewound    Bool,
    target     LowCardinality(String),
    other_release Bool,
    tokens     UInt64,
    file       LowCardinality(String),
    file_version LowCardinality(String),
    changed    Bool,
    for_edit   Bool,
    revision   UInt64,
    retracted  Bool
) ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(started_at)
ORDER BY (started_at, session, agent, collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1;

CREATE TABLE IF NOT EXISTS raw_failures (
    collector  LowCardinality(String),
    agent      LowCardinality(String),
    session    String,
    started_at DateTime64(3, 'UTC'),
    machine    LowCardinality(String),
    team       LowCardinality(String),
    repo       LowCardinality(String),
    branch     LowCardinality(String),
    model      LowCardinality(String),
    evidence   LowCardinality(String),
    id         String,
    at         DateTime64(3, 'UTC'),
    skill      LowCardinality(String),
    dir        LowCardinality(String),
    via        LowCardinality(String),
    part       LowCardinality(String),
    why        LowCardinality(String),
    subagent   Bool,
    file       LowCardinality(String),
    file_version LowCardinality(String),
    revision   UInt64,
    retracted  Bool
) ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(started_at)
ORDER BY (started_at, session, agent, collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1;

CREATE TABLE IF NOT EXISTS raw_writes (
    collector  LowCardinality(String),
    agent      LowCardinality(String),
    session    String,
    started_at DateTime64(3, 'UTC'),
    machine    LowCardinality(String),
    team       LowCardinality(String),
    repo       LowCardinality(String),
    branch     LowCardinality(String),
    model      LowCardinality(String),
    evidence   LowCardinality(String),
    id         String,
    at         DateTime64(3, 'UTC'),
    skill      LowCardinality(String),
    dir        LowCardinality(String),
    scope      LowCardinality(String),
    change     LowCardinality(String),
    subagent   Bool,
    revision   UInt64,
    retracted  Bool
) ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(started_at)
ORDER BY (started_at, session, agent, collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1;

CREATE TABLE IF NOT EXISTS raw_shadows (
    collector      LowCardinality(String),
    agent          LowCardinality(String),
    session        String,
    started_at     DateTime64(3, 'UTC'),
    machine        LowCardinality(String),
    team           LowCardinality(String),
    repo           LowCardinality(String),
    branch         LowCardinality(String),
    model          LowCardinality(String),
    evidence       LowCardinality(String),
    id             String,
    skill          LowCardinality(String),
    winner         LowCardinality(String),
    winner_scope   LowCardinality(String),
    winner_version LowCardinality(String),
    loser          LowCardinality(String),
    loser_scope    LowCardinality(String),
    loser_version  LowCardinality(String),
    silent         Bool,
    identical      Bool,
    confirmed      Bool,
    loser_read     Bool,
    revision       UInt64,
    retracted      Bool
) ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(started_at)
ORDER BY (started_at, session, agent, collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1;

CREATE TABLE IF NOT EXISTS raw_verdicts (
    collector        LowCardinality(String),
    agent            LowCardinality(String),
    session          String,
    started_at       DateTime64(3, 'UTC'),
    machine          LowCardinality(String),
    team             LowCardinality(String),
    repo             LowCardinality(String),
    branch           LowCardinality(String),
    model            LowCardinality(String),
    evidence         LowCardinality(String),
    id               String,
    contest          LowCardinality(String),
    outcome          LowCardinality(String),
    first            LowCardinality(String),
    declared         Bool,
    asked            Bool,
    deliberate       Bool,
    maintenance      Bool,
    edited_first     Bool,
    named            Bool,
    offered          LowCardinality(String),
    intended_dir     LowCardinality(String),
    intended_scope   LowCardinality(String),
    intended_version LowCardinality(String),
    rival_installed  Bool,
    rival            LowCardinality(String),
    rival_dir        LowCardinality(String),
    rival_scope      LowCardinality(String),
    rival_version    LowCardinality(String),
    guard            LowCardinality(String),
    checks_decided   UInt16,
    checks_met       UInt16,
    revision         UInt64,
    retracted        Bool
) ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(started_at)
ORDER BY (contest, started_at, session, agent, collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1;

CREATE TABLE IF NOT EXISTS raw_checks (
    collector      LowCardinality(String),
    agent          LowCardinality(String),
    session        String,
    started_at     DateTime64(3, 'UTC'),
    machine        LowCardinality(String),
    team           LowCardinality(String),
    repo           LowCardinality(String),
    branch         LowCardinality(String),
    model          LowCardinality(String),
    evidence       LowCardinality(String),
    id             String,
    contest        LowCardinality(String),
    `constraint`   LowCardinality(String),
    exclusive      Bool,
    result         LowCardinality(String),
    outcome        LowCardinality(String),
    asked          Bool,
    deliberate     Bool,
    maintenance    Bool,
    revision       UInt64,
    retracted      Bool
) ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(started_at)
ORDER BY (started_at, session, agent, collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1;

CREATE TABLE IF NOT EXISTS raw_decisions (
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
    action        LowCardinality(String),
    via           LowCardinality(String),
    rule          LowCardinality(String),
    contest       LowCardinality(String),
    rival         LowCardinality(String),
    rival_dir     LowCardinality(String),
    rival_scope   LowCardinality(String),
    rival_version LowCardinality(String),
    then_intended Bool,
    revision      UInt64,
    retracted     Bool
) ENGINE = ReplacingMergeTree(revision)
PARTITION BY toDate(started_at)
ORDER BY (started_at, session, agent, collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    min_age_to_force_merge_seconds = 3600, min_age_to_force_merge_on_partition_only = 1;

-- Rows that describe a machine are few and change often, and any of their
-- fields may, so these tables have no partitions. Shard them by collector.

CREATE TABLE IF NOT EXISTS raw_readings (
    collector     LowCardinality(String),
    machine       LowCardinality(String),
    team          LowCardinality(String),
    id            String,
    agent         LowCardinality(String),
    agent_version LowCardinality(String),
    at            DateTime64(3, 'UTC'),
    records       UInt64,
    unreadable    UInt64,
    unattributed  UInt64,
    revision      UInt64
) ENGINE = ReplacingMergeTree(revision)
ORDER BY (collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- Merges are forced so that the row which ends a state has replaced the current
-- one long before retention deletes it.

CREATE TABLE IF NOT EXISTS raw_installs (
    collector           LowCardinality(String),
    machine             LowCardinality(String),
    team                LowCardinality(String),
    id                  String,
    slot                String,
    agent               LowCardinality(String),
    repo                LowCardinality(String),
    skill               LowCardinality(String),
    dir                 LowCardinality(String),
    scope               LowCardinality(String),
    version             LowCardinality(String),
    standing            LowCardinality(String),
    listing_tokens      UInt64,
    instructions_tokens UInt64,
    resource_tokens     UInt64,
    modified_at         DateTime64(3, 'UTC'),
    since               DateTime64(3, 'UTC'),
    until               DateTime64(3, 'UTC'),
    current             Bool,
    revision            UInt64
) ENGINE = ReplacingMergeTree(revision)
ORDER BY (collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
    min_age_to_force_merge_seconds = 3600;

CREATE TABLE IF NOT EXISTS raw_scripts (
    collector    LowCardinality(String),
    machine      LowCardinality(String),
    team         LowCardinality(String),
    id           String,
    skill        LowCardinality(String),
    dir          LowCardinality(String),
    scope        LowCardinality(String),
    repo         LowCardinality(String),
    file         LowCardinality(String),
    file_version LowCardinality(String),
    since        DateTime64(3, 'UTC'),
    state        LowCardinality(String),
    revision     UInt64
) ENGINE = ReplacingMergeTree(revision)
ORDER BY (collector, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- Heartbeats replace by arrival, so a clock that was once ahead can't pin an old one.

CREATE TABLE IF NOT EXISTS raw_heartbeats (
    collector        LowCardinality(String),
    machine          LowCardinality(String),
    team             LowCardinality(String),
    id               String,
    at               DateTime64(3, 'UTC'),
    version          LowCardinality(String),
    os               LowCardinality(String),
    files            UInt64,
    pending_files    UInt64,
    outbox_bytes     UInt64,
    outbox_batches   UInt64,
    oldest_queued_at DateTime64(3, 'UTC'),
    faults           UInt64,
    paused           Bool,
    degraded         Bool,
    received_at      DateTime64(3, 'UTC') DEFAULT now64(3),
    revision         UInt64
) ENGINE = ReplacingMergeTree(received_at)
ORDER BY collector
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- One version of a model's or report's definition. It holds from first_seen until the next version's.
-- The other columns describe its last sighting. basis is what a scan then said of the item:
-- the hash of a model's schema, or the id of a report's model.
CREATE TABLE definitions (
    item_id    TEXT NOT NULL,
    tenant     INTEGER NOT NULL,
    first_seen BIGINT NOT NULL,
    last_seen  BIGINT NOT NULL,
    hash       TEXT NOT NULL,
    origin     TEXT NOT NULL,
    dated_by   TEXT NOT NULL,
    logical_id TEXT NOT NULL,
    basis      TEXT NOT NULL,
    PRIMARY KEY (item_id, tenant, first_seen)
) /* clustered */;

-- The files of a version, as a zip compressed with zstd.
CREATE TABLE definition_files (
    hash   TEXT NOT NULL,
    tenant INTEGER NOT NULL,
    kind   TEXT NOT NULL,
    data   BYTEA NOT NULL,
    PRIMARY KEY (hash, tenant)
);

-- What those files parse to, as compressed JSON, so that questions need not parse them.
CREATE TABLE definition_indexes (
    hash     TEXT NOT NULL,
    tenant   INTEGER NOT NULL,
    analyser INTEGER NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (hash, tenant)
);
CREATE INDEX definition_indexes_by_analyser ON definition_indexes (analyser);

-- Why the service last refused an item's definition.
CREATE TABLE definition_refusals (
    item_id  TEXT NOT NULL,
    tenant   INTEGER NOT NULL,
    tried_at BIGINT NOT NULL,
    reason   TEXT NOT NULL,
    PRIMARY KEY (item_id, tenant)
);

-- One run of collect. ended_at is 0 while it runs, and stays so if it is killed. detail is JSON.
CREATE TABLE collection_runs (
    tenant   INTEGER NOT NULL,
    began_at BIGINT NOT NULL,
    ended_at BIGINT NOT NULL,
    outcome  TEXT NOT NULL,
    detail   TEXT NOT NULL,
    PRIMARY KEY (tenant, began_at)
);

-- Times are milliseconds since 1970. A row with valid_from and valid_to belongs
-- to the snapshots from the first up to, but not including, the second.
-- Indexes lead with the id, so that no plan walks one by tenant alone.

CREATE TABLE tenants (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

-- A snapshot is a change of content. Inserting its row is what publishes it.
CREATE TABLE snapshots (
    tenant     INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    taken_at   BIGINT NOT NULL,
    origin     TEXT NOT NULL,
    workspaces INTEGER NOT NULL,
    added      INTEGER NOT NULL,
    changed    INTEGER NOT NULL,
    deleted    INTEGER NOT NULL,
    PRIMARY KEY (tenant, number)
);

-- An observation is a look at the tenant, whether or not anything had changed.
CREATE TABLE observations (
    tenant      INTEGER NOT NULL,
    observed_at BIGINT NOT NULL,
    snapshot    INTEGER NOT NULL,
    oldest_at   BIGINT NOT NULL,
    whole       INTEGER NOT NULL,
    PRIMARY KEY (tenant, observed_at, snapshot)
);

-- When each workspace was last seen, and the hash of its bytes, to skip them next time.
CREATE TABLE sightings (
    workspace_id TEXT NOT NULL,
    tenant       INTEGER NOT NULL,
    raw_hash     TEXT NOT NULL,
    hash         TEXT NOT NULL,
    seen_at      BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, tenant)
) /* clustered */;
CREATE INDEX sightings_by_raw_hash ON sightings (raw_hash);
CREATE INDEX sightings_by_age ON sightings (tenant, seen_at);

-- A tenant listed here may have rows of a snapshot that was never published.
CREATE TABLE drafts (
    tenant INTEGER PRIMARY KEY
);

-- Evidence, compressed with zstd, under the hash of its content.
CREATE TABLE blobs (
    hash       TEXT NOT NULL,
    tenant     INTEGER NOT NULL,
    valid_from INTEGER NOT NULL,
    data       BYTEA NOT NULL,
    PRIMARY KEY (hash, tenant)
);

-- Which blob describes a workspace or data source.
CREATE TABLE evidence (
    id         TEXT NOT NULL,
    tenant     INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    valid_from INTEGER NOT NULL,
    valid_to   INTEGER NOT NULL,
    hash       TEXT NOT NULL,
    PRIMARY KEY (id, tenant, kind, valid_from)
) /* clustered */;

-- Everything below is derived from the evidence.

CREATE TABLE schemas (
    hash          TEXT NOT NULL,
    tenant        INTEGER NOT NULL,
    valid_from    INTEGER NOT NULL,
    analyser      INTEGER NOT NULL,
    table_count   INTEGER NOT NULL,
    column_count  INTEGER NOT NULL,
    measure_count INTEGER NOT NULL,
    words         TEXT NOT NULL,
    PRIMARY KEY (hash, tenant)
);

CREATE TABLE items (
    number       ROWNUMBER PRIMARY KEY,
    tenant       INTEGER NOT NULL,
    valid_from   INTEGER NOT NULL,
    valid_to     INTEGER NOT NULL,
    id           TEXT NOT NULL,
    workspace_id TEXT NOT NULL,
    kind         TEXT NOT NULL,
    deleted_at   BIGINT NOT NULL,
    is_system    INTEGER NOT NULL,
    doubtful     INTEGER NOT NULL,
    search_text  TEXT NOT NULL,
    name         TEXT NOT NULL,
    owner        TEXT NOT NULL,
    modified_by  TEXT NOT NULL,
    endorsement  TEXT NOT NULL,
    modified_at  BIGINT NOT NULL,
    copy_of      TEXT NOT NULL,
    schema_hash  TEXT NOT NULL,
    detail       TEXT NOT NULL
);
CREATE INDEX items_by_id ON items (id, valid_to);
CREATE INDEX items_by_workspace ON items (workspace_id, valid_to);
CREATE INDEX items_doubtful ON items (doubtful, valid_to) WHERE doubtful = 1;

-- An item's links are in its detail. This is their reverse: who names a target.
CREATE TABLE edges (
    target     TEXT NOT NULL,
    valid_to   INTEGER NOT NULL,
    item       BIGINT NOT NULL,
    tenant     INTEGER NOT NULL,
    valid_from INTEGER NOT NULL,
    PRIMARY KEY (target, valid_to, item)
) /* clustered */;

-- Ids that an edge names and that no live item has.
CREATE TABLE missing (
    tenant     INTEGER NOT NULL,
    id         TEXT NOT NULL,
    valid_from INTEGER NOT NULL,
    valid_to   INTEGER NOT NULL,
    PRIMARY KEY (tenant, id, valid_from)
) /* clustered */;

-- One version of an admin reply. It holds from first_seen until the next version's.
-- The subject is empty for a tenant-wide list. A partial list may lack entries.
CREATE TABLE facts (
    tenant     INTEGER NOT NULL,
    stream     TEXT NOT NULL,
    subject    TEXT NOT NULL,
    first_seen BIGINT NOT NULL,
    last_seen  BIGINT NOT NULL,
    is_partial INTEGER NOT NULL,
    hash       TEXT NOT NULL,
    PRIMARY KEY (tenant, stream, subject, first_seen)
) /* clustered */;

-- The entries of a version, compressed with zstd. They belong to no snapshot, so they are not in blobs.
CREATE TABLE fact_blobs (
    hash   TEXT NOT NULL,
    tenant INTEGER NOT NULL,
    data   BYTEA NOT NULL,
    PRIMARY KEY (hash, tenant)
);

-- One-time links, sessions and API tokens. Only a hash of each secret is kept.
CREATE TABLE credentials (
    hash       TEXT PRIMARY KEY,
    tenant     INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    person     TEXT NOT NULL,
    name       TEXT NOT NULL,
    principals TEXT NOT NULL,
    role       TEXT NOT NULL,
    operator   INTEGER NOT NULL,
    read_only  INTEGER NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL
);
CREATE INDEX credentials_by_kind ON credentials (tenant, kind, expires_at);

-- The last run of each periodic task, shared by every server on the store.
CREATE TABLE task_runs (
    tenant       INTEGER NOT NULL,
    name         TEXT NOT NULL,
    requested    INTEGER NOT NULL DEFAULT 0,
    running      INTEGER NOT NULL DEFAULT 0,
    started_at   BIGINT NOT NULL DEFAULT 0,
    finished_at  BIGINT NOT NULL DEFAULT 0,
    succeeded_at BIGINT NOT NULL DEFAULT 0,
    failures     INTEGER NOT NULL DEFAULT 0,
    problem      TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (tenant, name)
);

-- Where the latest server was listening, for making a sign-in link to it.
CREATE TABLE server_addresses (
    tenant  INTEGER PRIMARY KEY,
    address TEXT NOT NULL
);

-- Something outside the tenant that an owner says depends on an item. name_key is its folded name.
CREATE TABLE consumers (
    tenant     INTEGER NOT NULL,
    item_id    TEXT NOT NULL,
    type       TEXT NOT NULL,
    name_key   TEXT NOT NULL,
    removed_at BIGINT NOT NULL,
    added_at   BIGINT NOT NULL,
    name       TEXT NOT NULL,
    owner      TEXT NOT NULL,
    PRIMARY KEY (tenant, item_id, type, name_key, removed_at)
);

-- A click or a survey answer. It names nobody. The fingerprint tells a repeat from a new record.
CREATE TABLE feedback (
    tenant      INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    given_at    BIGINT NOT NULL,
    item_id     TEXT NOT NULL,
    type        TEXT NOT NULL,
    value       INTEGER NOT NULL,
    PRIMARY KEY (tenant, fingerprint)
) /* clustered */;

-- One row each time a request passes its last gate. A time of 0 has not come.
-- ended says why it stopped counting, if not by expiry. content is what was reviewed, as JSON.
CREATE TABLE certificates (
    tenant       INTEGER NOT NULL,
    request      INTEGER NOT NULL,
    round        INTEGER NOT NULL,
    item         TEXT NOT NULL,
    domain       TEXT NOT NULL,
    requester    TEXT NOT NULL,
    steward      TEXT NOT NULL,
    council      TEXT NOT NULL,
    renews       INTEGER NOT NULL,
    requested_at BIGINT NOT NULL,
    approved_at  BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL,
    confirmed_at BIGINT NOT NULL DEFAULT 0,
    ended_at     BIGINT NOT NULL DEFAULT 0,
    ended        TEXT NOT NULL DEFAULT '',
    ended_by     TEXT NOT NULL DEFAULT '',
    reason       TEXT NOT NULL DEFAULT '',
    content      TEXT NOT NULL,
    PRIMARY KEY (tenant, request, round)
);
CREATE INDEX certificates_by_item ON certificates (tenant, item);

-- Each record of an item's owning group. The newest holds, and an empty name removes the group.
CREATE TABLE owning_groups (
    tenant      INTEGER NOT NULL,
    item        TEXT NOT NULL,
    number      INTEGER NOT NULL,
    name        TEXT NOT NULL,
    members     TEXT NOT NULL,
    recorded_by TEXT NOT NULL,
    recorded_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, item, number)
);

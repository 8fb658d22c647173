-- Work that is still to do. A finished job is deleted. wanted counts how often it was
-- enqueued, so that one enqueued while it runs is run again.
CREATE TABLE jobs (
    tenant       INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    job_key      TEXT NOT NULL,
    lane         TEXT NOT NULL,
    payload      TEXT NOT NULL,
    due_at       BIGINT NOT NULL,
    wanted       INTEGER NOT NULL DEFAULT 1,
    attempts     INTEGER NOT NULL DEFAULT 0,
    worker       INTEGER NOT NULL DEFAULT 0,
    lease        TEXT NOT NULL DEFAULT '',
    leased_until BIGINT NOT NULL DEFAULT 0,
    dead         INTEGER NOT NULL DEFAULT 0,
    error        TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (tenant, kind, job_key)
);
CREATE INDEX jobs_by_due ON jobs (tenant, dead, due_at);

-- body is the whole request as JSON. The other columns repeat parts of it, to find it by.
CREATE TABLE requests (
    tenant  INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    state   TEXT NOT NULL,
    version INTEGER NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (tenant, number)
);
CREATE INDEX requests_by_subject ON requests (tenant, subject);
CREATE INDEX requests_by_state ON requests (tenant, state, kind);

-- Files given as evidence, under the SHA-256 of their content.
CREATE TABLE request_files (
    tenant  INTEGER NOT NULL,
    hash    TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (tenant, hash)
);

-- hash covers the previous hash and every column up to seal. seal covers salt, person and
-- note, so those three can be emptied without breaking the chain.
CREATE TABLE audit (
    tenant     INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    logged_at  BIGINT NOT NULL,
    request    INTEGER NOT NULL,
    subject    TEXT NOT NULL,
    event      TEXT NOT NULL,
    step       TEXT NOT NULL,
    via        TEXT NOT NULL,
    state_hash TEXT NOT NULL,
    seal       TEXT NOT NULL,
    salt       TEXT NOT NULL,
    person     TEXT NOT NULL,
    note       TEXT NOT NULL,
    hash       TEXT NOT NULL,
    PRIMARY KEY (tenant, number)
);
CREATE INDEX audit_by_request ON audit (tenant, request, number);

-- Where each audit log ends, by which a lost tail is noticed.
CREATE TABLE audit_heads (
    tenant INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,
    hash   TEXT NOT NULL
);

-- What workflows remember: how far they have followed the scans, and what they have done once.
CREATE TABLE marks (
    tenant INTEGER NOT NULL,
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (tenant, name)
);

-- The outbox: one row per notice, person and channel.
CREATE TABLE notices (
    tenant    INTEGER NOT NULL,
    number    INTEGER NOT NULL,
    person    TEXT NOT NULL,
    channel   TEXT NOT NULL,
    request   INTEGER NOT NULL,
    title     TEXT NOT NULL,
    body      TEXT NOT NULL,
    page      TEXT NOT NULL,
    state     TEXT NOT NULL,
    queued_at BIGINT NOT NULL,
    sent_at   BIGINT NOT NULL DEFAULT 0,
    error     TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (tenant, number)
);
CREATE INDEX notices_by_state ON notices (tenant, state, channel, person);
CREATE INDEX notices_by_request ON notices (tenant, request);

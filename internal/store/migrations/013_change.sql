-- Frozen analyses and checks. A request names them by hash, so the audit log covers them.
CREATE TABLE change_records (
    tenant INTEGER NOT NULL,
    hash   TEXT NOT NULL,
    body   TEXT NOT NULL,
    PRIMARY KEY (tenant, hash)
);

-- An empty item stands for everything that the person owns.
CREATE TABLE change_subscriptions (
    tenant   INTEGER NOT NULL,
    person   TEXT NOT NULL,
    item     TEXT NOT NULL,
    name     TEXT NOT NULL,
    snapshot INTEGER NOT NULL,
    since    BIGINT NOT NULL,
    PRIMARY KEY (tenant, person, item)
);

-- What each schema's tables read. words holds the folded names of the source tables.
CREATE TABLE traces (
    hash       TEXT NOT NULL,
    tenant     INTEGER NOT NULL,
    valid_from INTEGER NOT NULL,
    words      TEXT NOT NULL,
    summary    TEXT NOT NULL,
    PRIMARY KEY (hash, tenant)
);

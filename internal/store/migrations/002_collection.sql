-- Where each part of a collection has got to, so that the next run carries on.
CREATE TABLE bookmarks (
    tenant INTEGER NOT NULL,
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (tenant, name)
);

-- Recent calls, which count against quotas, and times until which the service wants none.
CREATE TABLE quota_calls (
    tenant    INTEGER NOT NULL,
    quota     TEXT NOT NULL,
    called_at BIGINT NOT NULL
);
CREATE INDEX quota_calls_by_time ON quota_calls (tenant, quota, called_at);

CREATE TABLE quota_holds (
    tenant     INTEGER NOT NULL,
    quota      TEXT NOT NULL,
    held_until BIGINT NOT NULL,
    PRIMARY KEY (tenant, quota)
);

-- What a collection is known to have left out, from one time until another.
CREATE TABLE blind_spots (
    tenant   INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    reason   TEXT NOT NULL,
    began_at BIGINT NOT NULL,
    ended_at BIGINT NOT NULL
);
CREATE INDEX blind_spots_by_end ON blind_spots (tenant, ended_at);

-- What came from a file may be older than its date says, so a collection scans it again.
ALTER TABLE sightings ADD COLUMN from_file INTEGER NOT NULL DEFAULT 1;

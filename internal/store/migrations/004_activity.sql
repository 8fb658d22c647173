-- Days are counted from 1970-01-01, in UTC.

-- The number that a tenant's next event will get. Numbers follow arrival and are never reused.
CREATE TABLE event_streams (
    tenant       INTEGER PRIMARY KEY,
    next_arrival BIGINT NOT NULL,
    -- The lengths of two lists in event_names, so that a lost page cannot read as no use.
    subjects     INTEGER NOT NULL,
    ids          INTEGER NOT NULL
);

-- The ledger: how much of each day is held.
CREATE TABLE event_days (
    tenant     INTEGER NOT NULL,
    day        INTEGER NOT NULL,
    state      TEXT NOT NULL,
    through_at BIGINT NOT NULL,
    reason     TEXT NOT NULL,
    imported   INTEGER NOT NULL,
    PRIMARY KEY (tenant, day)
) /* clustered */;

-- A segment is a run of events of one day, numbered from its arrival on. The small ones are the tail.
CREATE TABLE event_segments (
    tenant      INTEGER NOT NULL,
    day         INTEGER NOT NULL,
    arrival     BIGINT NOT NULL,
    events      INTEGER NOT NULL,
    blind       INTEGER NOT NULL,
    masking     TEXT NOT NULL,
    has_records INTEGER NOT NULL,
    PRIMARY KEY (tenant, day, arrival)
) /* clustered */;

-- A segment's 'records' (JSON Lines under zstd), 'ids' and 'rollup', which commit with it.
CREATE TABLE event_parts (
    tenant  INTEGER NOT NULL,
    part    TEXT NOT NULL,
    arrival BIGINT NOT NULL,
    data    BYTEA NOT NULL,
    PRIMARY KEY (tenant, part, arrival)
);

-- The 'ids', 'subjects' and 'people' that roll-ups refer to by number, many to a page.
CREATE TABLE event_names (
    tenant INTEGER NOT NULL,
    list   TEXT NOT NULL,
    page   INTEGER NOT NULL,
    data   BYTEA NOT NULL,
    PRIMARY KEY (tenant, list, page)
);

CREATE INDEX items_copies ON items (copy_of) WHERE copy_of <> '';

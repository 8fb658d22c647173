-- What each schema's tables read. words has a line per source table: its folded name, a tab and its
-- server. links is a JSON list of the items of the tenant that they read, or empty. summary is compressed JSON.
CREATE TABLE traces (
    hash       TEXT NOT NULL,
    tenant     INTEGER NOT NULL,
    valid_from INTEGER NOT NULL,
    words      TEXT NOT NULL,
    links      TEXT NOT NULL,
    summary    BYTEA NOT NULL,
    PRIMARY KEY (hash, tenant)
);
CREATE INDEX schemas_without_tables ON schemas (hash) WHERE table_count = 0;
CREATE INDEX items_by_schema ON items (schema_hash) WHERE schema_hash <> '';
CREATE INDEX items_untraced ON items (number) WHERE (kind IN ('dataflow', 'datamart')
    OR kind = 'model' AND schema_hash = '' OR kind = 'report' AND detail LIKE '%"kind":"source"%');

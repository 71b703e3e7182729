-- The hub's tables, in PostgreSQL. The first two columns of facedesk_site never change, so that a
-- desk of any version can tell whether it may go on.
CREATE TABLE IF NOT EXISTS facedesk_site (
    site text NOT NULL,
    version integer NOT NULL,
    charter bytea NOT NULL
);

-- `number` and `mark` are those of the desk's newest entry.
CREATE TABLE IF NOT EXISTS facedesk_desks (
    desk text PRIMARY KEY,
    number bigint NOT NULL DEFAULT 0,
    mark bigint NOT NULL DEFAULT 0,
    heard timestamptz,
    card bytea
);

CREATE TABLE IF NOT EXISTS facedesk_entries (
    desk text NOT NULL,
    number bigint NOT NULL,
    mark bigint NOT NULL,
    previous bigint NOT NULL,
    table_tag bytea,
    subject_tag bytea,
    sealed bytea NOT NULL,
    PRIMARY KEY (desk, number)
);
CREATE INDEX IF NOT EXISTS facedesk_entries_by_table ON facedesk_entries (table_tag);

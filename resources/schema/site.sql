-- Facts that FaceDesk keeps, such as IDs and the names of keys: the site's, and this desk's own.
CREATE TABLE site (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE desk (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

-- Settings, as JSON. Only those that differ from a new site's are stored.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE desk_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

-- A rule holds from the date `since` until the next row's. A blank department is the whole site.
CREATE TABLE rules (
    name TEXT NOT NULL,
    department TEXT NOT NULL,
    since TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (name, department, since)
) STRICT;

-- One chain for each desk. `person_id` is the ID that the person had then. `operator` is NULL in
-- entries from format 1, whose action and detail are English phrases. A desk that is put back to an
-- old copy writes some numbers again, so a chain can fork. Both branches are kept.
CREATE TABLE audit (
    desk TEXT NOT NULL,
    number INTEGER NOT NULL,
    time TEXT NOT NULL,
    action TEXT NOT NULL,
    operator TEXT,
    person TEXT,
    person_id TEXT,
    detail TEXT,
    salt TEXT,
    detail_digest TEXT NOT NULL,
    cleared INTEGER NOT NULL,
    chain TEXT NOT NULL,
    PRIMARY KEY (desk, number, chain)
) STRICT;
CREATE INDEX audit_by_person ON audit (person) WHERE person IS NOT NULL;
CREATE TRIGGER audit_keeps_entries BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_keeps_chain
BEFORE UPDATE OF desk, number, time, action, operator, person, detail_digest, cleared, chain ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;

INSERT INTO tables VALUES
    ('site', 'fields', ''),
    ('desk', 'local', ''),
    ('settings', 'fields', 'settings'),
    ('desk_settings', 'local', 'settings'),
    ('rules', 'fields', 'settings punches'),
    ('audit', 'set', '');

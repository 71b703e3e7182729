CREATE TABLE wordings (digest TEXT PRIMARY KEY, text TEXT NOT NULL) STRICT;

-- `ended` and `ended_by` follow from the erasures, so each desk fills them in for itself.
CREATE TABLE consents (
    uuid TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    generation INTEGER NOT NULL,
    wording TEXT NOT NULL,
    signer TEXT NOT NULL,
    time TEXT NOT NULL,
    kept_at TEXT NOT NULL,
    ended TEXT,
    ended_by TEXT
) STRICT;
CREATE INDEX consents_by_person ON consents (person);

CREATE TABLE shots (
    uuid TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    generation INTEGER NOT NULL,
    time TEXT NOT NULL,
    crop BLOB NOT NULL
) STRICT;
CREATE INDEX shots_by_person ON shots (person, time, uuid);

CREATE TABLE templates (
    shot TEXT NOT NULL REFERENCES shots (uuid) ON DELETE CASCADE,
    model TEXT NOT NULL,
    template BLOB NOT NULL,
    PRIMARY KEY (shot, model)
) STRICT;

-- A row for each of the two, so that erasing one leaves the other marked.
CREATE TABLE look_alikes (
    person TEXT NOT NULL,
    other TEXT NOT NULL,
    generation INTEGER NOT NULL,
    PRIMARY KEY (person, other)
) STRICT;

INSERT INTO tables VALUES
    ('wordings', 'set', ''),
    ('consents', 'set', 'people'),
    ('shots', 'fields', 'people faces'),
    ('templates', 'local', 'faces'),
    ('look_alikes', 'fields', 'faces');

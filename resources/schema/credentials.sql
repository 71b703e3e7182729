CREATE TABLE credentials (
    person TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('pin', 'badge')),
    digest TEXT NOT NULL,
    PRIMARY KEY (person, kind)
) STRICT;
CREATE INDEX credentials_by_digest ON credentials (digest);

-- Those who sign in to run the desk. `departments` is a JSON array; an empty one means all.
CREATE TABLE operators (
    uuid TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('reception', 'manager', 'admin')),
    departments TEXT NOT NULL,
    digest TEXT NOT NULL,
    active INTEGER NOT NULL
) STRICT;

CREATE TABLE wrong_tries (
    target TEXT PRIMARY KEY,
    count INTEGER NOT NULL,
    time TEXT NOT NULL
) STRICT;

INSERT INTO tables VALUES
    ('credentials', 'fields', 'people'),
    ('operators', 'fields', 'settings'),
    ('wrong_tries', 'local', '');

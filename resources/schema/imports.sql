-- An import writes its punches a few at a time, so that the desk's own can get in between. They
-- count only while its state is 'done'. One that was cut short ends up 'abandoned'.
CREATE TABLE imports (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('roster', 'punches')),
    state TEXT NOT NULL CHECK (state IN ('writing', 'done', 'undone', 'abandoned')),
    file TEXT NOT NULL,
    rows INTEGER NOT NULL,
    time INTEGER NOT NULL,
    author TEXT NOT NULL,
    desk TEXT NOT NULL
) STRICT;

-- What a roster changed about a person, as JSON objects. `old` is NULL if it added them.
CREATE TABLE import_edits (
    import TEXT NOT NULL,
    person TEXT NOT NULL,
    old TEXT,
    new TEXT NOT NULL,
    PRIMARY KEY (import, person)
) STRICT;
CREATE INDEX import_edits_by_person ON import_edits (person);

-- The columns that someone chose for files with these headings, as a JSON object.
CREATE TABLE import_columns (headings TEXT PRIMARY KEY, chosen TEXT NOT NULL) STRICT;

INSERT INTO tables VALUES
    ('imports', 'fields', 'punches'),
    ('import_edits', 'set', ''),
    ('import_columns', 'fields', '');

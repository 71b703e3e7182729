-- `id` is the staff ID, which can change. `label` never does: the person's face data is bound to it.
CREATE TABLE people (
    uuid TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    department TEXT NOT NULL,
    active INTEGER NOT NULL,
    language TEXT NOT NULL DEFAULT '',
    payroll_id TEXT NOT NULL DEFAULT '',
    first_day TEXT,
    last_day TEXT,
    label TEXT NOT NULL,
    search TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX people_by_id ON people (id);
CREATE INDEX people_in_order ON people (search, active, department);
CREATE INDEX people_by_department ON people (department);

INSERT INTO tables VALUES ('people', 'fields', 'people');

-- The gallery knows people by their staff ID.
CREATE TRIGGER people_change_id AFTER UPDATE OF id ON people WHEN old.id != new.id
BEGIN UPDATE revisions SET number = number + 1 WHERE topic IN ('faces', 'punches'); END;

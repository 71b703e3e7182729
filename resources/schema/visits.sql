CREATE TABLE visits (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    host TEXT NOT NULL,
    arrived INTEGER NOT NULL,
    departed INTEGER
) STRICT;
CREATE INDEX visits_by_time ON visits (arrived);

INSERT INTO tables VALUES ('visits', 'fields', 'punches');

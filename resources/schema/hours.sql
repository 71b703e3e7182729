-- A person's expected hours, from the date `since` until the next row's. Blank text means none.
CREATE TABLE schedules (
    person TEXT NOT NULL,
    since TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (person, since)
) STRICT;

INSERT INTO tables VALUES ('schedules', 'fields', 'people');

-- When, and at which desk, a face was refused as a picture. Nothing says whose it was.
CREATE TABLE refused_pictures (
    id TEXT PRIMARY KEY,
    time INTEGER NOT NULL,
    desk TEXT NOT NULL
) STRICT;
CREATE INDEX refused_pictures_by_time ON refused_pictures (time);

INSERT INTO tables VALUES ('refused_pictures', 'set', '');

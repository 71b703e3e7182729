-- Face data records its `generation`: how many erasures of that person's face came before it. It
-- goes once there are more. So no clock is trusted, and someone who enrolls again is left alone.
CREATE TABLE erasures (
    receipt TEXT PRIMARY KEY,
    time TEXT NOT NULL,
    scope TEXT NOT NULL CHECK (scope IN ('face', 'person')),
    reason TEXT NOT NULL,
    person TEXT NOT NULL
) STRICT;
CREATE INDEX erasures_by_person ON erasures (person, scope);

-- Erasures that have yet to reach this desk's backups and the free pages of its database.
CREATE TABLE unswept (receipt TEXT PRIMARY KEY) STRICT;
CREATE TRIGGER erasures_need_sweeping AFTER INSERT ON erasures
BEGIN INSERT INTO unswept SELECT new.receipt WHERE new.receipt NOT IN unswept; END;

-- Audit entries about someone else whose details were cleared because they named an erased person.
CREATE TABLE cleared_entries (
    desk TEXT NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (desk, number)
) STRICT;

CREATE TABLE days_in_use (day TEXT PRIMARY KEY) STRICT;
CREATE TABLE expiry_notices (person TEXT PRIMARY KEY, day TEXT NOT NULL) STRICT;

INSERT INTO tables VALUES
    ('erasures', 'set', ''),
    ('cleared_entries', 'set', ''),
    ('unswept', 'local', ''),
    ('days_in_use', 'local', ''),
    ('expiry_notices', 'local', '');

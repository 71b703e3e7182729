-- A person's expected hours, from the date `since` until the next row's. Blank text means none.
CREATE TABLE schedules (
    person TEXT NOT NULL,
    since TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (person, since)
) STRICT;

-- The department that a person was in before the date `until`. Their present one is in `people`.
CREATE TABLE past_departments (
    person TEXT NOT NULL,
    until TEXT NOT NULL,
    department TEXT NOT NULL,
    PRIMARY KEY (person, until)
) STRICT;

CREATE TABLE holidays (day TEXT PRIMARY KEY, name TEXT NOT NULL) STRICT;

CREATE TABLE leave (
    person TEXT NOT NULL,
    day TEXT NOT NULL,
    kind TEXT NOT NULL,
    seconds INTEGER NOT NULL,
    PRIMARY KEY (person, day, kind)
) STRICT;

-- Each closing of a pay period. If it was reopened, `author` and `reason` say by whom and why.
CREATE TABLE periods (
    id TEXT PRIMARY KEY,
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL,
    approver TEXT NOT NULL,
    time INTEGER NOT NULL,
    reopened INTEGER,
    author TEXT NOT NULL,
    reason TEXT NOT NULL
) STRICT;

-- A person's stays, figures and adjustments as they were approved, in JSON. `mark` sums up the
-- punches from `start` to `until` that they rest on, so that a change shows, whenever and from
-- whichever desk it arrives.
CREATE TABLE closed_hours (
    id TEXT PRIMARY KEY,
    period TEXT NOT NULL,
    person TEXT NOT NULL,
    start INTEGER NOT NULL,
    until INTEGER NOT NULL,
    mark TEXT NOT NULL,
    adjustments TEXT NOT NULL,
    workdays TEXT NOT NULL,
    stays TEXT NOT NULL
) STRICT;
CREATE INDEX closed_hours_by_period ON closed_hours (period, person, start, until, mark);

INSERT INTO tables VALUES
    ('schedules', 'fields', 'people'),
    ('past_departments', 'fields', 'people'),
    ('holidays', 'fields', 'hours'),
    ('leave', 'fields', 'hours'),
    ('periods', 'fields', 'hours'),
    ('closed_hours', 'set', 'hours');

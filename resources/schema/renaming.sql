-- The person with the UUID `source` turned out to be `target`, who now has all their records.
-- `label` opens the source's face data, should more of it arrive from another desk.
CREATE TABLE merges (
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (source, target)
) STRICT;

-- Older backups, and desks that are behind, still hold the person under the UUID of before.
CREATE TRIGGER erasures_follow_merges AFTER INSERT ON erasures
BEGIN
    INSERT INTO erasures
    SELECT new.receipt || '/' || source, new.time, new.scope, new.reason, source FROM merges
    WHERE target = new.person AND NOT instr(new.receipt, source)
    AND NOT EXISTS (SELECT 1 FROM erasures WHERE receipt = new.receipt || '/' || source);
END;

-- Other names that files may use for a person: an earlier ID, or the digest of an email address.
CREATE TABLE aliases (
    alias TEXT NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (alias, person)
) STRICT;
CREATE INDEX aliases_by_person ON aliases (person);

INSERT INTO tables VALUES ('merges', 'set', 'people'), ('aliases', 'fields', '');

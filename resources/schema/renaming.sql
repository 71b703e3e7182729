-- The person with the UUID `source` turned out to be `target`, who now has all their records.
-- `label` opens the source's face data, should more of it arrive from another desk. `known` lists
-- the receipts of the erasures that either had had by then.
CREATE TABLE merges (
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    label TEXT NOT NULL,
    known TEXT NOT NULL,
    PRIMARY KEY (source, target, known)
) STRICT;

-- Older backups, and desks that are behind, still hold the two apart. So an erasure of either that
-- the merge did not know of is repeated for the other, under the receipt "number/UUID".
CREATE VIEW erasures_across_merges AS
SELECT DISTINCT number || '/' || other AS receipt, time, scope, reason, other
FROM (SELECT *, substr(receipt, 1, instr(receipt || '/', '/') - 1) AS number FROM erasures)
JOIN (SELECT source AS one, target AS other, known FROM merges
      UNION ALL SELECT target, source, known FROM merges) ON one = person
WHERE NOT instr(known, number) AND NOT EXISTS (
    SELECT 1 FROM erasures AS done WHERE done.person = other AND instr(done.receipt, number));

CREATE TRIGGER erasures_follow_merges AFTER INSERT ON erasures
WHEN new.person IN (SELECT target FROM merges)
BEGIN INSERT OR IGNORE INTO erasures SELECT * FROM erasures_across_merges; END;

-- Other names that files may use for a person: an earlier ID, or the digest of an email address.
CREATE TABLE aliases (
    alias TEXT NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (alias, person)
) STRICT;
CREATE INDEX aliases_by_person ON aliases (person);

INSERT INTO tables VALUES ('merges', 'set', 'people'), ('aliases', 'fields', '');

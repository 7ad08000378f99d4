-- From format 1. A row of `records` becomes a summary of that record's `changes`, which are what merging joins.
CREATE TABLE changes (
    record TEXT NOT NULL,
    id TEXT NOT NULL,    -- a digest of the body
    body TEXT NOT NULL,  -- JSON: the record, the changes that it follows, its stamp and its edits
    UNIQUE (record, id)
);

ALTER TABLE records ADD origin TEXT NOT NULL DEFAULT '';       -- the id of the journal that made it
ALTER TABLE records ADD serial INTEGER NOT NULL DEFAULT 0;     -- its number there
ALTER TABLE records ADD unit TEXT NOT NULL DEFAULT '';         -- that journal's name at the time
ALTER TABLE records ADD taxon TEXT;                            -- the scientific name that a person gave
ALTER TABLE records ADD teaches TEXT;                          -- 'new' or 'known', if its photos teach its verdict
ALTER TABLE records ADD observer TEXT NOT NULL DEFAULT '';
ALTER TABLE records ADD plot TEXT NOT NULL DEFAULT '';
ALTER TABLE records ADD uploaded INTEGER;                      -- or taken by the unit's camera, where that is known
ALTER TABLE records ADD label TEXT NOT NULL DEFAULT '[]';      -- JSON: the verdict, or else the answer
ALTER TABLE records ADD health TEXT;                           -- the answer's
ALTER TABLE records ADD conflicts TEXT NOT NULL DEFAULT '[]';  -- JSON
ALTER TABLE records ADD revision INTEGER NOT NULL DEFAULT 0;   -- how many changes it sums up
CREATE INDEX teachers ON records (number) WHERE teaches IS NOT NULL;
CREATE INDEX export_order ON records (origin, serial, id);

CREATE TABLE photos (
    path TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (path, record)
) WITHOUT ROWID;

-- Two teams may mean different plants by one label, so each journal keeps its own names.
CREATE TABLE names (
    journal TEXT NOT NULL,
    label TEXT NOT NULL,  -- JSON
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (journal, label)
);

CREATE TABLE local_names (
    label TEXT NOT NULL,  -- JSON
    language TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (label, language)
);

-- What the network in use made of the photos that teach. It can be worked out again.
CREATE TABLE shots (
    photo TEXT PRIMARY KEY,
    network TEXT NOT NULL,
    numbers BLOB NOT NULL
);

-- The journal's id, its unit's name, today's observer and plot, and what its publisher said of it.
CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

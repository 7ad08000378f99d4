-- A new journal is made as format 1, and then migrated like any other.
CREATE TABLE records (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    deleted INTEGER NOT NULL,
    review TEXT NOT NULL,  -- unreviewed, confirmed or corrected
    status TEXT NOT NULL,  -- the answer's
    words TEXT NOT NULL,   -- names, note and date in plain spelling, to filter by
    time TEXT NOT NULL,
    time_source TEXT NOT NULL,
    latitude REAL,
    longitude REAL,
    accuracy REAL,
    place_source TEXT,
    model TEXT NOT NULL,
    answer TEXT NOT NULL,  -- JSON
    photos TEXT NOT NULL,  -- JSON
    verdict TEXT,          -- JSON
    note TEXT NOT NULL
);
CREATE INDEX verdicts ON records (verdict) WHERE verdict IS NOT NULL;

CREATE TABLE thumbnails (
    id TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

-- Scientific names from every model used here, so that exports need no bundle.
CREATE TABLE taxa (
    label TEXT PRIMARY KEY,  -- JSON
    name TEXT NOT NULL
);

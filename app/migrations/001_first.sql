-- Ids are random, so that no address of a deleted thing ever leads to another.
-- `version` rises with each change by a user; a form that saw an older one is refused.
-- Large columns come last, where SQLite reads them only when asked.

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('class', 'case', 'collection')),
    name TEXT NOT NULL,
    is_sample INTEGER NOT NULL DEFAULT 0,
    particulars JSON TEXT NOT NULL DEFAULT '{}',
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    version INTEGER NOT NULL DEFAULT 1
);

CREATE TABLE students (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    version INTEGER NOT NULL DEFAULT 1
);

-- Two names that may be one student's, until the user says.
CREATE TABLE name_questions (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    student_id TEXT NOT NULL REFERENCES students ON DELETE CASCADE,
    other_id TEXT NOT NULL REFERENCES students ON DELETE CASCADE
);

CREATE TABLE assignments (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    term TEXT NOT NULL DEFAULT '',
    position INTEGER NOT NULL,
    prompt TEXT NOT NULL DEFAULT '',
    version INTEGER NOT NULL DEFAULT 1
);

CREATE TABLE texts (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    sha256 TEXT NOT NULL DEFAULT '',
    words INTEGER NOT NULL DEFAULT 0,
    fault TEXT NOT NULL DEFAULT '',  -- why its file could not be read
    changes JSON TEXT NOT NULL DEFAULT '[]',
    version INTEGER NOT NULL DEFAULT 1,
    -- In a class:
    assignment_id TEXT REFERENCES assignments ON DELETE CASCADE,
    student_id TEXT REFERENCES students ON DELETE CASCADE,
    identity JSON TEXT,  -- the name and id that its file came under
    flagged INTEGER NOT NULL DEFAULT 0,
    decision TEXT NOT NULL DEFAULT '' CHECK (decision IN ('', 'open', 'own', 'other')),
    -- In a case:
    role TEXT NOT NULL DEFAULT '',
    author TEXT NOT NULL DEFAULT '',
    label TEXT NOT NULL DEFAULT '',
    description TEXT NOT NULL DEFAULT '',
    sender TEXT NOT NULL DEFAULT '',
    period JSON TEXT,  -- of messages: the first moment, and the first after them
    content JSON TEXT  -- a SavedText without the changes, and the `work` that it is part of
);
CREATE INDEX texts_by_project ON texts (project_id);
CREATE INDEX texts_by_assignment ON texts (assignment_id);
CREATE INDEX texts_by_student ON texts (student_id);

CREATE TABLE decisions (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    text_id TEXT NOT NULL REFERENCES texts ON DELETE CASCADE,
    decision TEXT NOT NULL,
    note TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX decisions_by_text ON decisions (text_id);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    assignment_id TEXT REFERENCES assignments ON DELETE CASCADE,
    text_id TEXT REFERENCES texts ON DELETE CASCADE,
    task TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'running'
        CHECK (state IN ('running', 'done', 'failed', 'cancelled', 'interrupted')),
    step TEXT NOT NULL DEFAULT '',
    progress REAL,
    error TEXT NOT NULL DEFAULT '',
    has_files INTEGER NOT NULL DEFAULT 1,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    settings JSON TEXT NOT NULL DEFAULT '{}',
    result JSON TEXT,
    inputs JSON TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX runs_by_project ON runs (project_id, task);
CREATE INDEX runs_by_text ON runs (text_id);

-- What the latest screening of its assignment said of a hand-in.
CREATE TABLE findings (
    id TEXT PRIMARY KEY REFERENCES texts ON DELETE CASCADE,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    finding JSON TEXT NOT NULL
);
CREATE INDEX findings_by_run ON findings (run_id);

-- Version 1. Nothing here is the truth about an issue, so all of it may be lost.

CREATE TABLE IF NOT EXISTS fleet_schema (
    version    integer     NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- One row for each process. A host is one WORKTREES_DIR, and outlives its processes.
CREATE TABLE IF NOT EXISTS fleet_daemons (
    id          text PRIMARY KEY,
    host        text        NOT NULL,
    name        text        NOT NULL,
    machine     text        NOT NULL,
    repos       bigint[]    NOT NULL,
    seen_at     timestamptz NOT NULL,
    alive_until timestamptz NOT NULL, -- its claims and slots count until then
    owns_until  timestamptz NOT NULL, -- and its host's issues wait for it until then
    stopped     boolean     NOT NULL DEFAULT false,
    profile     text,
    report      text
);

CREATE TABLE IF NOT EXISTS fleet_claims (
    repo       bigint      NOT NULL,
    issue      integer     NOT NULL,
    kind       text        NOT NULL,
    slug       text        NOT NULL,
    owner      text,                  -- the host with the issue's sessions and checkout
    holder     text,                  -- the daemon that is working on it now
    token      text,                  -- new for each claim
    slot       boolean     NOT NULL DEFAULT false,
    writer     text,                  -- the host that wrote to GitHub last
    settles_at timestamptz NOT NULL DEFAULT '-infinity', -- no other host reads the issue sooner
    PRIMARY KEY (repo, issue, kind)
);

-- The first issue in each daemon's queue for a repository's slots.
CREATE TABLE IF NOT EXISTS fleet_queue (
    daemon  text    NOT NULL REFERENCES fleet_daemons ON DELETE CASCADE,
    repo    bigint  NOT NULL,
    urgency integer NOT NULL,
    issue   integer NOT NULL,
    PRIMARY KEY (daemon, repo)
);

CREATE TABLE IF NOT EXISTS fleet_spending (
    host  text NOT NULL,
    day   date NOT NULL,
    spent text NOT NULL,
    PRIMARY KEY (host, day)
);

CREATE TABLE IF NOT EXISTS fleet_usage_limits (
    account text NOT NULL,
    cli     text NOT NULL,
    met     text NOT NULL,
    PRIMARY KEY (account, cli)
);

-- The requests of the last hour that created something on GitHub.
CREATE TABLE IF NOT EXISTS fleet_creations (
    account text        NOT NULL,
    sent_at timestamptz NOT NULL
);

-- One row per change to the graph. A number that is missing was a streamed batch, for which the next row stands.
create table runs (
    run integer,
    run_id text,  -- random, so that two copies of a project can be told apart once they diverge
    kind text,  -- run, decision, stream, import, rollback, restore, erase or rename
    is_full boolean,  -- every row was derived again, so anything may have changed
    started_at timestamp,  -- UTC, like every time in the store
    finished_at timestamp,
    "user" text,
    configuration text,  -- JSON
    counts text,  -- JSON
    outcome text
)

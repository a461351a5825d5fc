-- One row per finished period that a record spent in an entity.
create table state.past_members (
    record bigint,
    entity bigint,
    source text,
    source_id text,
    from_run integer,
    to_run integer  -- the run that ended it
)

-- One row per record in an entity.
create table state.members (
    record bigint,
    entity bigint,
    source text,  -- the key is kept here too, for history: a dropped record leaves the lookup table
    object text,
    source_id text,
    method text,  -- how it joined: decision, a method of state.pairs, or single
    score double,
    from_run integer
)

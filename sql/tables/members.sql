-- One row per record in an entity.
create table state.members (
    record bigint,
    entity bigint,
    method text,  -- how it joined: decision, a method of state.pairs, or single
    score double,
    from_run integer
)

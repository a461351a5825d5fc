-- One row per run, entity and change to it: the `changes` feed.
create table state.entity_changes (
    cursor bigint,  -- only ever grows
    run integer,
    change text,  -- created, updated, merged, split or dropped
    entity bigint,
    other_entity bigint  -- what it was merged into, or the part that was split off it
)

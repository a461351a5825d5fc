-- One row per rox_id ever issued. One that is neither live nor has a successor was dropped.
create table state.identities (
    entity bigint,  -- stands for the rox_id inside the store
    rox_id text,
    entity_type text,
    first_run integer,
    is_live boolean,
    successor bigint  -- the entity that a retired ID was merged into, at the end of the chain
)

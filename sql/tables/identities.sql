-- One row per rox_id ever issued.
create table state.identities (
    entity bigint,  -- stands for the rox_id inside the store
    rox_id text,
    entity_type text,
    first_run integer,
    is_live boolean,
    successor bigint  -- the entity that a retired ID redirects to
)

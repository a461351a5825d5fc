-- One row per row of an imported crosswalk, until the next run adopts it.
create table state.imported_members (
    entity_type text,  -- null if the file did not say
    source text,
    source_id text,
    rox_id text
)

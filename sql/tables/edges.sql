-- One row per relationship between two entities, and source that states it.
create table state.edges (
    type text,  -- WORKS_AT or SUBSIDIARY_OF
    from_entity bigint,
    to_entity bigint,
    source text,  -- `inferred` for an employer known only by the work domain
    is_primary boolean  -- true for one edge of each type from an entity
)

-- One row per record that its source replaced with another. Kept for good, since sources forget.
create table state.successors (
    entity_type text,
    source text,
    source_id text,
    successor_id text,  -- as the source named it
    kind text,  -- merged, converted or alias
    record bigint,
    successor bigint  -- the end of the chain
)

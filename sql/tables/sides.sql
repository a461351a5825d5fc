-- One row per record on one side of a `same` decision that stands, followed to its successor.
create table state.sides (
    entity_type text,
    decision bigint,
    is_left boolean,
    record bigint,  -- it may be missing from the lookup table
    is_named boolean,  -- the decision names it
    digest text  -- of its values when the person decided; null if it is held whatever they are
)

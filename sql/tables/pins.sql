-- One row per value that a person pinned. It survives in whichever entity holds the record.
create table state.pins (
    record bigint,
    attribute text,
    value text,
    decided_at timestamp  -- the latest pin of an entity's attribute wins
)

-- One row per value that a person pinned. The record is a member of the entity that the pin belongs to.
create table state.pins (
    record bigint,
    attribute text,
    value text,
    decided_at timestamp  -- the latest pin of an entity's attribute wins
)

-- One row per employer or parent that a record names.
create table state.affiliations (
    record bigint,
    type text,  -- WORKS_AT or SUBSIDIARY_OF
    target bigint,  -- a company record, followed to its successor; it may be missing from the lookup table
    position integer  -- 0 for the record's main one
)

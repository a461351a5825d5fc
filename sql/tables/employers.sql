-- One row per company record: what its people's matching needs to know of its whole group.
create table state.employers (
    record bigint,
    employer bigint,  -- the group's smallest record, of those with people if it has any
    domain bigint,  -- the hash of the group's main domain
    name text  -- its name, in plain words
)

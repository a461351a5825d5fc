-- One row per pair of entities that a person should look at, named by one record of each.
create table state.questions (
    left_record bigint,
    right_record bigint,  -- either may be a reference record that is in no entity
    score double,
    reason text
)

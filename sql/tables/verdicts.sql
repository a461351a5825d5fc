-- One row per pair of records with a decision in force, followed to their successors.
create table state.verdicts (
    left_record bigint,  -- the smaller number; either may be missing from the lookup table
    right_record bigint,
    verdict text,  -- same or different
    was_asked boolean  -- it answers a question, or came in a table of labels
)

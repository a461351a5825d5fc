-- One row per pair of records that is linked, or scored high enough to keep.
create table state.pairs (
    left_record bigint,  -- the smaller number
    right_record bigint,
    method text,  -- successor, external_id, shared_id, resolver or score
    score double,  -- a probability; 1 for a link
    doubted boolean,  -- a link between records whose values disagree
    evidence integer[]  -- for each piece, 1000 * its level + 500 + 10 * its weight; `matches` spells it out
)

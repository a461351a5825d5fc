-- One row per pair of records and value that links them.
--   linking   record, value and method: each ID, resolver and successor that a record holds
--   existing  record: those of the values that are the number of a record in the lookup table
with direct as (
    select value, record, value as hub, method
    from linking
    semi join existing on existing.record = linking.value
),

-- Records that name the same missing record are still one entity, as with a shared ID.
fellows as (
    select value, record, max(method) as method
    from linking
    anti join existing on existing.record = linking.value
    group by value, record
),

blocks as (
    select value, count(*) as size, min(record) as hub, max(method) as method
    from fellows
    group by value
    having size > 1
),

pairs as (
    from direct
    union all
    -- Each to each would be too many pairs in a large block, so there all are linked to one.
    select value, record, hub, fellows.method
    from fellows
    join blocks using (value)
    where size > $largest_block
    union all
    select value, one.record, other.record, blocks.method
    from blocks
    join fellows as one using (value)
    join fellows as other using (value)
    where size <= $largest_block and one.record < other.record
)

select value, least(record, hub) as left_record, greatest(record, hub) as right_record, method
from pairs
where record <> hub

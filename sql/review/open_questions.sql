-- One row per question that passes the filters, and that no unapplied decision has settled.
from (
    select *, coalesce(left_entity, left_record) as left_side, coalesce(right_entity, right_record) as right_side
    from review
)
where {conditions}

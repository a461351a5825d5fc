-- One row per question that passes the filters, and that no unapplied decision has settled.
select
    review.*,
    coalesce(left_entity, left_record) as left_side,
    coalesce(right_entity, right_record) as right_side
from review
anti join settled
    on low_side = least(coalesce(left_entity, left_record), coalesce(right_entity, right_record))
    and high_side = greatest(coalesce(left_entity, left_record), coalesce(right_entity, right_record))
where ($entity_type is null or entity_type = $entity_type)
    and ($source is null or $source in (left_source, right_source))
    and ($reason is null or contains(lower(reason), lower($reason)))

-- One row per question that no unapplied decision has settled; `wanted` has those that pass the filters.
with open as (
    from (
        select *, coalesce(left_entity, left_record) as left_side, coalesce(right_entity, right_record) as right_side
        from review
    )
    where {is_unsettled}
),

wanted as (
    from open where {is_wanted}
)

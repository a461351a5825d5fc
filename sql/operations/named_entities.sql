-- One row per entity that the rox_id $text leads to, or that holds or last held a record of $source with one of $ids.
with periods as (
    select record, entity, null as to_run from state.members where source = $source and source_id in $ids
    union all
    select record, entity, to_run from state.past_members where source = $source and source_id in $ids
    union all
    select successors.record, members.entity, 0
    from state.successors
    join state.members on members.record = successors.successor
    where successors.source = $source and successors.source_id in $ids
),

latest as (
    select entity from periods
    qualify row_number() over (partition by record order by to_run desc nulls first) = 1
)

select distinct coalesce(successor, entity) as entity, entity_type
from state.identities
where rox_id in ($text, lower($text)) or entity in (select entity from latest)

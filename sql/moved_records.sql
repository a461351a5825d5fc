-- One row per record of $source that is not in the entity that it was in after run $run.
with ended as (
    select record, source_id, entity
    from state.past_members
    where source = $source and from_run <= $run and to_run > $run
),

begun as (
    select record, source_id, entity
    from state.members
    where source = $source and from_run > $run
)

select
    record,
    coalesce(ended.source_id, begun.source_id) as source_id,
    coalesce(earlier.entity_type, later.entity_type) as entity_type,
    earlier.rox_id as old_rox_id,
    later.rox_id
from ended
full join begun using (record)
left join state.identities as earlier on earlier.entity = ended.entity
left join state.identities as later on later.entity = begun.entity
where ended.entity is distinct from begun.entity
order by source_id, record

-- One row per entity of one type, with its main ID in each source.
with main_ids as (
    select members.entity, members.source, members.source_id
    from state.members
    join lookup using (record)
    where lookup.entity_type = {entity_type}
    qualify row_number() over (
        partition by members.entity, members.source
        order by
            members.record in (select successors.record from state.successors),
            members.object = 'Lead',
            lookup.updated_at desc nulls last,
            members.source_id
    ) = 1
)

select {columns}
from main_ids
join state.identities using (entity)
group by rox_id

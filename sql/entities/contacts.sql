-- One row per neighbour of an entity in one role. Those with the latest ticket or event there come first.
with neighbours as (
    select {there} as entity, list(source order by is_primary desc, source) as sources, bool_or(is_primary) as is_primary
    from state.edges
    where {here} = $entity and type = $type
    group by {there}
),

activity as (
    select person_entity as entity, updated_at as "at" from state.activities where company_entity = $entity
    union all
    select members.entity, usage.last_seen
    from state.usage
    join state.members on members.record = person_record
    where company_record in (select record from state.members where entity = $entity)
)

select entity, sources, is_primary, last_active, count(*) over () as total
from neighbours
left join (select entity, max("at") as last_active from activity group by entity) using (entity)
order by last_active desc nulls last, is_primary desc, entity
limit $limit offset $offset

-- One row per record that is in $entity, or that was last in it before its source dropped it.
with dropped as (
    select entity, source, source_id
    from state.past_members
    anti join state.members using (record)
    qualify row_number() over (partition by record order by to_run desc) = 1
),

held as (
    select entity, source, source_id from state.members where entity = $entity
    union all
    select entity, source, source_id from dropped
)

select entity_type, source, source_id
from held
join state.identities using (entity)
where coalesce(successor, entity) = $entity

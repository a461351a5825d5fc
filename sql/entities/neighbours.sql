-- One row per entity related to one, and direction, with how many there are of that sort.
with edges as (
    select type, true as is_outgoing, to_entity as neighbour, source, is_primary
    from state.edges
    where from_entity = $entity
    union all
    select type, false, from_entity, source, is_primary
    from state.edges
    where to_entity = $entity
)

select
    type,
    is_outgoing,
    neighbour,
    list(source order by is_primary desc, source) as sources,
    bool_or(is_primary) as is_primary,
    count(*) over (partition by type, is_outgoing) as total
from edges
group by type, is_outgoing, neighbour
qualify row_number() over (partition by type, is_outgoing order by neighbour) <= $limit

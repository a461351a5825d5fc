-- One row per record whose own ID, or an ID that it holds, is the one asked for. Its own comes first.
with holders as (
    select record, entity_type, true as is_own from lookup where source_id in ($short, $long)
    union all
    select record, entity_type, false
    from (select record, entity_type, unnest(ids) as held from lookup where ids is not null)
    where held.value in ($short, $long)
)

select record
from holders
where list_contains($types, entity_type)
order by is_own desc, record
limit $limit

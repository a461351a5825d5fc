-- One row per record whose own ID, or an ID that it holds, is the one asked for. Its own comes first.
select record
from lookup
where
    (
        source_id in ($short, $long)
        or list_has_any(list_transform(ids, lambda held: held.value), [$short, $long])
    )
    and list_contains($types, entity_type)
order by source_id not in ($short, $long), record
limit $limit

-- One row per record with the text in a value: whole values first, then beginnings, then short ones.
with found as (
    select record, entity_type, list_filter([{values}], lambda value: contains(value, $text)) as values
    from lookup
    where ({holds}) and list_contains($types, entity_type)
)

select record
from found
order by
    list_min(list_transform(values, lambda value: (not starts_with(value, $text))::int * 1000 + length(value))),
    entity_type,
    record
limit $limit

-- One row per record that has each of the words somewhere, whatever their accents.
with texts as (
    select
        record,
        strip_accents(lower(concat_ws(' ', {values}, list_transform(more_values, lambda more: more.value)))) as text
    from lookup
    where list_contains($types, entity_type)
)

select record
from texts
where list_bool_and(list_transform($words, lambda word: contains(text, strip_accents(word))))
order by length(text), record
limit $limit

-- One row per record whose name, or the start of it, is a typo or two from the text. The nearest whole names come first.
--   near  record, entity_type and value: the folded names that hold a half of the text
with names as (
    select record, entity_type, value from near
    union all
    select record, entity_type, strip_accents(lower(value))
    from state.pins
    join state.members using (record)
    join state.identities using (entity)
    where list_contains($attributes, attribute)
),

-- Measuring edits is slow, so a quicker measure goes first.
likely as (
    select record, entity_type, left(value, length($text) + 2) as name
    from names
    where length(value) >= length($text) - 2 and list_contains($types, entity_type)
    order by jaro_similarity(name, $text) desc, record
    limit $limit * 2 + 400
),

measured as (
    select
        record,
        entity_type,
        damerau_levenshtein(name, $text) as whole,
        list_min([damerau_levenshtein(left(name, length($text) + more), $text) for more in [-1, 0, 1]]) as edits
    from likely
)

select record
from measured
where least(whole, edits) <= 1 + (length($text) > 11)::int
order by least(whole, edits), whole, entity_type, record
limit $limit

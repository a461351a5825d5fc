-- One row per record and value with the text in it: whole values first, then beginnings, then short ones.
--   stated  record, entity_type and value: those of records' own values, folded as the text is
with held as (
    select record, entity_type, value from stated
    union all
    select record, 'company', strip_accents(domain)
    from state.company_domains
    where list_contains($attributes, 'domain') and standing = 'lent'
    union all
    select record, entity_type, strip_accents(lower(value))
    from state.pins
    join state.members using (record)
    join state.identities using (entity)
    where list_contains($attributes, attribute)
)

select record
from held
where contains(value, $text) and list_contains($types, entity_type)
order by not starts_with(value, $text), length(value), entity_type, record
limit $limit

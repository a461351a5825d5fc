-- One row per entity and attribute with a value.
with survivors as (
{survivors}
)

select rox_id, attribute, value, raw_value, source, source_id, rule, transform, entity_type
from survivors
join state.identities using (entity)
join state.members using (record)

-- One row per entity of one type, and attribute or roll-up with a value.
select '{entity_type}' as entity_type, rox_id, "ukg:attribute" as attribute, "ukg:value" as value
from (
    unpivot (select columns(*)::text from {table}) on columns(* exclude rox_id)
    into name "ukg:attribute" value "ukg:value"
)

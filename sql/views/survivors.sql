-- One row per entity with a value of one attribute.
select
    entity,
    '{attribute}' as attribute,
    "{attribute}" as value,
    coalesce("{attribute}:raw", "{attribute}") as raw_value,
    "{attribute}:record" as record,
    coalesce("{attribute}:rule", {rule}) as rule,
    {transform} as transform
from state."{entity_type}_values"
where "{attribute}" is not null

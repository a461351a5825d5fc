-- One row per record and value that it has of an attribute, in lower case and without accents.
with further as (
    select record, entity_type, unnest(more_values) as more from lookup where more_values is not null
),

held as (
    select record, entity_type, {column} as value from lookup where {column} is not null
    union all
    select record, entity_type, more.value from further where more.attribute = $attribute
)

select record, entity_type, strip_accents(lower(value)) as value from held

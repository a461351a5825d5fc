-- One statement per edge, and another if it is the primary one of an entity's.
with edges as (
    select
        '<urn:ukg:' || if(is_entity, 'entity:', 'activity:') || url_encode(from_id) || '>' as subject,
        replace(replace(replace(lower(type), '_at', 'At'), '_of', 'Of'), '_by', 'By') as predicate,
        '<urn:ukg:entity:' || url_encode(to_id) || '>' as object,
        is_entity and is_primary as is_chosen
    from (select *, type in ('WORKS_AT', 'SUBSIDIARY_OF') as is_entity from relationships)
)

select subject || ' ukg:' || predicate || ' ' || object || ' .' from edges
union
select subject || ' ukg:' || predicate || 'Primarily ' || object || ' .' from edges where is_chosen
order by all

-- One row per entity type and set of sources, with how many entities have records in just those.
-- A set is a number with one bit for each source, in the order of the settings.
with held as (
    select entity, bit_or(1::hugeint << (list_position($sources, source) - 1)) as sources
    from state.members
    group by entity
)

select entity_type, sources, count(*) as entities
from held
join state.identities using (entity)
group by all
order by entity_type, entities desc, sources

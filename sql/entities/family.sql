-- One row per company in an entity's family, with its parent: the top first, then the top's subsidiaries.
select families.entity, if(families.entity = top, null, to_entity) as parent, count(*) over () as total
from state.families
left join state.edges on from_entity = families.entity and type = 'SUBSIDIARY_OF' and is_primary
where top = (select top from state.families where entity = $entity)
order by parent is null desc, parent = top desc, parent, families.entity
limit $limit offset $offset

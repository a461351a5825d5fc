-- One row per ticket or opportunity of an entity.
select activity_type, source, object, source_id, name, status, is_open, amount, updated_at
from state.activities
where company_entity = $entity or person_entity = $entity
order by is_open desc, updated_at desc, source, source_id
limit $limit

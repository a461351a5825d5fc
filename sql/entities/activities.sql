-- One row per activity of an entity, of one type or of all.
-- The columns are a pattern, since a graph of an earlier release has no currency.
select columns('{columns}')
from state.activities
where (company_entity = $entity or person_entity = $entity) and coalesce(activity_type = $type, true)
order by is_open desc, updated_at desc, greatest({dates}) desc, source, source_id
limit $limit offset $offset

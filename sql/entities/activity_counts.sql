-- One row per type of activity that an entity has.
select activity_type, count(*) as total, count(*) filter (is_open) as open
from state.activities
where company_entity = $entity or person_entity = $entity
group by activity_type
order by activity_type

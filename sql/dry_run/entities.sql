-- One row per entity that would be new, merged, split, dropped or updated.
select change, entity_type, rox_id, own.name, other_rox_id, other.name as other_name
from changes
left join dry_run.names as own using (rox_id)
left join dry_run.names as other on other.rox_id = other_rox_id
where run = (select max(run) from runs)
order by change, entity_type, own.name, rox_id

-- One row per attribute or roll-up of an entity that would have another value. A dropped entity has none.
select entity_type, rox_id, name, attribute, old.value as old_value, new.value as new_value
from dry_run.old_values as old
full join dry_run.new_values as new using (entity_type, rox_id, attribute)
semi join crosswalk using (rox_id)
left join dry_run.names using (rox_id)
where old.value is distinct from new.value and (old.value is not null or new.value not in ('0', '0.0', 'false'))
order by entity_type, name, rox_id, attribute

-- One row per run, entity and change to it.
select cursor, run, change, changed.entity_type, changed.rox_id, other.rox_id as other_rox_id
from state.entity_changes
join state.identities as changed using (entity)
left join state.identities as other on other.entity = other_entity

-- One row per record in an entity.
select entity_type, rox_id, source, object, source_id, method, score
from state.members
join state.identities using (entity)

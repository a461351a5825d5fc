-- One row per entity of one type.
select identities.rox_id, {columns}
from {values} as survivors
join state.identities using (entity)

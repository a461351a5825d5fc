-- One row per record that shares an entity with one of the given records, those included.
select entity, source, source_id
from state.members
where entity in (select entity from state.members where {given})

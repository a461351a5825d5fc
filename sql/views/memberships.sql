-- One row per period that a record spent in an entity. `to_run` is the run that ended it.
with periods as (
    select entity, source, source_id, from_run, null as to_run from state.members
    union all
    select entity, source, source_id, from_run, to_run from state.past_members
)

select rox_id, source, source_id, from_run, to_run, entity_type
from periods
join state.identities using (entity)

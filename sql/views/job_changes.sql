-- One row per change of a person's primary employer. Each ID is followed through later merges.
with ids as (
    select identities.entity, coalesce(live.rox_id, identities.rox_id) as rox_id
    from state.identities
    left join state.identities as live on live.entity = identities.successor
)

select person.rox_id, former.rox_id as from_rox_id, later.rox_id as to_rox_id, run, finished_at as changed_at
from state.job_changes
join ids as person using (entity)
join ids as former on former.entity = from_entity
left join ids as later on later.entity = to_entity
asof left join (select run as kept_run, finished_at from runs) on run <= kept_run
where former.rox_id is distinct from later.rox_id

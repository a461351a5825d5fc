-- One row per job change that names one of some entities, the newest first. Each is followed through later merges.
with changes as (
    from state.job_changes
    where list_has_any($entities, [entity, from_entity, to_entity])
),

live as (
    select entity, coalesce(successor, entity) as live
    from state.identities
    where entity in (select unnest([entity, from_entity, to_entity]) from changes)
)

select person.live as person, former.live as former, later.live as later, run, finished_at as "at"
from changes
join live as person using (entity)
join live as former on former.entity = from_entity
left join live as later on later.entity = to_entity
asof left join (select run as kept_run, finished_at from runs) on run <= kept_run
where former.live is distinct from later.live
order by run desc, person.live
limit $limit

-- One row per live person and live company that they have left.
with live as (
    select identities.entity, live.entity as live
    from state.identities
    join state.identities as live on live.entity = coalesce(identities.successor, identities.entity)
    where live.is_live and identities.entity in (select unnest([entity, from_entity, to_entity]) from state.job_changes)
)

select person.live as from_entity, former.live as to_entity, max(finished_at) as until
from state.job_changes
join live as person using (entity)
join live as former on former.entity = job_changes.from_entity
left join live as later on later.entity = job_changes.to_entity
asof left join (select run as kept_run, finished_at from runs) on run <= kept_run
where former.live is distinct from later.live
group by all

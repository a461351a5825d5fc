-- One row per run and attribute in which an entity's value changed. `later` is null for the last: it is today's.
select
    run,
    finished_at as "at",
    attribute,
    value,
    lead({'value': value}) over (partition by attribute order by run) as later
from state.value_changes
asof left join (select run as kept_run, finished_at from runs) on run <= kept_run
where entity = $entity
order by run desc, attribute

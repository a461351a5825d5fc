-- One row per period in which an entity has events. Periods are counted back as the roll-ups' windows are.
-- The period is null for events with no day, or with one that a wrong clock gave.
with used as (
    select *, if(day between $first_day and $newest_day::date, ($newest_day::date - day) // $days, null) as period
    from state.usage
    where {records}
)

select
    period,
    coalesce(sum(events), 0)::bigint as events,
    count(distinct coalesce(members.entity, person_record)) as users,
    max(day) as last_day
from used
left join state.members on members.record = person_record
group by period

-- One row per event in an entity's life, the newest first. Where `other_entity` is set, its ID ends the text.
with periods as (
    select source, source_id, from_run, null as to_run from state.members where entity = $entity
    union all
    select source, source_id, from_run, to_run from state.past_members where entity = $entity
),

events as (
    select
        run,
        0 as step,
        case change
            when 'created' then 'Created'
            when 'updated' then 'Updated'
            when 'dropped' then 'Dropped'
            when 'merged' then 'Merged into '
            else 'A part was split off as '
        end as text,
        other_entity
    from state.entity_changes
    where entity = $entity
    union all
    select run, 1, if(change = 'merged', 'Took in ', 'Split off from '), entity
    from state.entity_changes
    where other_entity = $entity
    union all
    select from_run, 2, source || ':' || source_id || ' joined', null from periods
    union all
    select to_run, 3, source || ':' || source_id || ' left', null from periods where to_run is not null
)

select run, finished_at, step, text, other_entity
from events
asof left join (select run as kept_run, finished_at from runs) on run <= kept_run
-- "Updated" says nothing more where the run has other events.
qualify text <> 'Updated' or count(*) over (partition by run) = 1
order by run desc, step desc, text desc, other_entity
limit $limit

-- One row per relationship that would come or go.
with differences as (
    select 'added' as change, * from (from relationships except from before.relationships)
    union all
    select 'removed', * from (from before.relationships except from relationships)
)

select change, type, from_id, starts.name as from_name, to_id, ends.name as to_name, source, is_primary
from differences
left join dry_run.names as starts on starts.rox_id = from_id
left join dry_run.names as ends on ends.rox_id = to_id
order by type, from_name, from_id, change, to_id, source

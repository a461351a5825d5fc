-- One row per entity or activity of either graph, with the name that it would have, or else had.
select rox_id, arg_min(name, age) as name
from (
    select rox_id, name, 0 as age from dry_run.new_names
    union all
    select rox_id, name, 1 from dry_run.old_names
    union all
    select activity_id, name, 0 from activities
    union all
    select activity_id, name, 1 from before.activities
)
group by rox_id

-- One row per column of an activity that would have another value.
with old as (
    unpivot (select columns(*)::text from before.activities) on columns(* exclude activity_id)
    into name attribute value value
),

new as (
    unpivot (select columns(*)::text from activities) on columns(* exclude activity_id)
    into name attribute value value
)

select
    case
        when activity_id not in (select activity_id from old) then 'added'
        when activity_id not in (select activity_id from new) then 'removed'
        else 'updated'
    end as change,
    activity_id, names.name, attribute, old.value as old_value, new.value as new_value
from old
full join new using (activity_id, attribute)
left join dry_run.names on names.rox_id = activity_id
where old.value is distinct from new.value and attribute not in ('activity_type', 'source', 'object', 'source_id')
order by change, activity_id, attribute

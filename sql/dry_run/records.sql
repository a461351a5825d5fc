-- One row per record that would come, go or change entity.
with moves as (
    select entity_type, source, source_id, old.rox_id as from_rox_id, new.rox_id as to_rox_id
    from before.crosswalk as old
    full join crosswalk as new using (entity_type, source, source_id)
    where old.rox_id is distinct from new.rox_id
)

select
    case when from_rox_id is null then 'added' when to_rox_id is null then 'removed' else 'moved' end as change,
    entity_type, source, source_id, record_names.name,
    from_rox_id, old.name as from_name, to_rox_id, new.name as to_name
from moves
left join dry_run.record_names using (entity_type, source, source_id)
left join dry_run.names as old on old.rox_id = from_rox_id
left join dry_run.names as new on new.rox_id = to_rox_id
order by change, entity_type, source, source_id

-- One row per question that would be asked, or no longer be.
with differences as (
    select
        if(old.score is null, 'added', 'removed') as change,
        entity_type, left_source, left_id, right_source, right_id,
        coalesce(new.score, old.score) as score,
        coalesce(new.reason, old.reason) as reason
    from before.review as old
    full join review as new using (entity_type, left_source, left_id, right_source, right_id)
    where old.score is null or new.score is null
)

select
    change, differences.entity_type,
    left_source, left_id, lefts.name as left_name,
    right_source, right_id, rights.name as right_name,
    score, reason
from differences
left join dry_run.record_names as lefts
    on (lefts.entity_type, lefts.source, lefts.source_id) = (differences.entity_type, left_source, left_id)
left join dry_run.record_names as rights
    on (rights.entity_type, rights.source, rights.source_id) = (differences.entity_type, right_source, right_id)
order by all

-- One row: whether all that happened since a run is decisions that left the shown entities' members and values alone.
-- `state.touched` would not do, since an answer that teaches scores every question again.
select
    (
        select bool_or(run_id = $run_id) and bool_and(run = $run or kind = 'decision' and not is_full)
        from runs
        where run >= $run
    )
    and not exists (from state.entity_changes where run > $run and ({shown} or {shown_as_other}))
    and not exists (from state.members where from_run > $run and {shown})
    and not exists (from state.past_members where to_run > $run and {shown}) as is_untouched

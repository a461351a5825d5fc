-- One row: whether all that happened since a run is decisions that left the shown entities alone.
select
    (select bool_or(run_id = $run_id) and bool_and(run = $run or kind = 'decision') from runs where run >= $run)
    and (select value::integer <= $run + 1 from state.facts where name = 'touched_from')
    and (select count(*) = 0 from state.touched where run > $run and {shown}) as is_untouched

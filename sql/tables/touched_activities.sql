-- One row per run and activity that was added, changed, removed or attached elsewhere. Kept like state.touched.
create table state.touched_activities (run integer, activity bigint)

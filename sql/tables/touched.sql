-- One row per run and entity whose values, members, edges, activities or questions may have changed.
-- A run that `is_full` leaves no rows, and only recent runs are kept: `touched_from` in state.facts
-- is the first run that is covered.
create table state.touched (run integer, entity bigint)

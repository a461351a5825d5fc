-- One row per imported redirect, followed to the end of its chain, until the next run adopts it.
create table state.imported_redirects (old_rox_id text, rox_id text)

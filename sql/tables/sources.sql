-- One row per source: the extract that the graph was built from.
create table sources (
    source text,
    version text,  -- a folder under .ukg/extracts/, which holds the source's cursor too
    records bigint,
    changed_at timestamp
)

-- One row per value that the stored model has counted. Rarer values have none.
create table state.frequencies (
    entity_type text,
    name text,  -- what was counted; `idf:...` holds the weights of trigrams
    value bigint,  -- a hash
    count float
)

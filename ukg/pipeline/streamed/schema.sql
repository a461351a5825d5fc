-- One row per streamed source.
create table sources (
    source text primary key,
    position integer not null  -- grows by one with each batch; the graph's `sources.version` says what it holds
);

-- One row per record of a `file` source, as it was last given, and per deleted record of any source.
create table records (
    source text not null,
    entity_type text not null,
    source_id text not null,
    position integer not null,
    json text,  -- null if it is deleted
    unique (source, source_id, entity_type)
);
create index records_by_position on records (source, position);

-- One row per event of a `usage` source that is not yet rolled up, in the order of `event`.
create table events (event integer primary key, source text not null, json text not null);

-- One row per `usage` source and table of what is kept of its earlier events.
create table histories (source text not null, name text not null, parquet blob not null, unique (source, name))

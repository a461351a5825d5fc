-- One row per single value about the store: its format version, ID, settings and model.
create table state.facts (name text primary key, value text)

-- One row per source, company record, person record and day with events. Any of the last three may be null.
create table state.usage (
    source text,
    company_record bigint,  -- followed to its successor
    person_record bigint,
    day date,
    events bigint,
    last_seen timestamp,
    digest ubigint  -- of the columns above
)

-- One row per activity.
create table state.activities (
    activity bigint,  -- made like a record's number, from activity_type, source and source_id
    activity_type text,
    source text,
    object text,
    source_id text,
    name text,
    status text,
    is_open boolean,  -- null if its status cannot be classed
    amount double,
    currency text,
    converted_amount double,  -- at the source's own rate
    converted_currency text,
    updated_at timestamp,
    company_record bigint,  -- followed to its successor; it may be in no entity
    person_record bigint,
    digest ubigint,  -- of the columns above
    company_entity bigint,  -- CONCERNS
    person_entity bigint  -- RAISED_BY
)

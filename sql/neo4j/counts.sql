-- One row per record label, activity type and relationship type: how many Neo4j should hold.
with loose as (
    select left_record as record from review where left_entity is null
    union
    select right_record from review where right_entity is null
)

select 'record' as name, (select count(*) from state.members) + (select count(*) from loose) as count
union all
select activity_type, count(*) from state.activities group by activity_type
union all
select 'RESOLVES_TO', count(*) from state.members
union all
select 'FEEDBACK_REQUIRED', count(*) from review
union all
select type, count(*) from state.edges group by type
union all
select 'CONCERNS', count(company_entity) from state.activities where activity_type in {CONCERNS}
union all
select 'RAISED_BY', count(person_entity) from state.activities where activity_type in {RAISED_BY}

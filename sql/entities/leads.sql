-- One row per lead that is matched to no company, with what it says of itself. Those with a candidate come first.
select source, leads.object, source_id, rox_id, name, email, company, reason, candidates, updated_at
from main.lead_matches as leads
join (from lookup where entity_type = 'person') using (source, source_id)
where company_rox_id is null
order by candidates is null, updated_at desc nulls last, list_position($sources, source), source_id

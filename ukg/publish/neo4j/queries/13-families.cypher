// What each group of companies is worth
MATCH (company:Company)
WHERE company.ultimate_parent <> company.rox_id
WITH DISTINCT company.ultimate_parent AS rox_id
MATCH (top:Company {rox_id: rox_id})<-[:SUBSIDIARY_OF*0..20]-(member:Company {ultimate_parent: rox_id})
WITH top, collect(DISTINCT member) AS members
UNWIND members AS member
WITH top, size(members) AS companies, member.pipeline_currency AS currency, sum(member.open_pipeline) AS known,
  count(*) = count(member.open_pipeline) AS is_known
RETURN top.ukg_caption AS name, companies, CASE WHEN is_known THEN known END AS open_pipeline, currency
ORDER BY known DESC

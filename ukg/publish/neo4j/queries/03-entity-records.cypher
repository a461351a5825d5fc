// An entity's records
WITH '' AS wanted  // a name, domain or ID; left empty, it takes an example
MATCH (entity:Company|Person)<-[:RESOLVES_TO]-(known:Record)
WITH wanted, entity, known, CASE
  WHEN wanted = '' THEN entity:Company
  WHEN toLower(wanted) IN [toLower(entity.name), toLower(entity.rox_id), entity.domain, entity.email] THEN 2
  WHEN toLower(wanted) IN [toLower(known.name), toLower(known.source_id), known.domain, known.email] THEN 1
END AS fit WHERE fit IS NOT NULL
WITH wanted, entity, max(fit) AS fit, count(known) AS records ORDER BY records DESC, entity.name
WITH wanted, fit, collect(entity) AS found ORDER BY fit DESC LIMIT 1
UNWIND CASE wanted WHEN '' THEN found[..1] ELSE found END AS entity
MATCH (entity)<-[link:RESOLVES_TO]-(record:Record)
RETURN entity.ukg_caption AS entity, record.source AS source, record.source_id AS source_id, record.name AS name,
  link.method AS method, link.score AS score
ORDER BY entity, source, source_id

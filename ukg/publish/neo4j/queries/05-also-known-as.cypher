// Also known as
WITH '' AS wanted  // a name, domain or ID; left empty, it takes an example
MATCH (entity:Company|Person)<-[:RESOLVES_TO]-(known:Record)
WITH wanted, entity, known, CASE
  WHEN wanted = '' THEN coalesce(known.name <> entity.name, false)
  WHEN toLower(wanted) IN [toLower(entity.name), toLower(entity.rox_id), entity.domain, entity.email] THEN 2
  WHEN toLower(wanted) IN [toLower(known.name), toLower(known.source_id), known.domain, known.email] THEN 1
END AS fit WHERE fit IS NOT NULL
WITH wanted, entity, max(fit) AS fit, count(known) AS records ORDER BY records DESC, entity.name
WITH wanted, fit, collect(entity) AS found ORDER BY fit DESC LIMIT 1
UNWIND CASE wanted WHEN '' THEN found[..1] ELSE found END AS entity
MATCH (entity)<-[:RESOLVES_TO]-(record:Record)
WHERE record.name <> entity.name
WITH entity, record ORDER BY record.source
RETURN entity.name AS name, record.name AS also_known_as, collect(DISTINCT record.source) AS sources
ORDER BY name, also_known_as

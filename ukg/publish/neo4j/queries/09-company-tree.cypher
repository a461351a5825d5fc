// The company tree
WITH '' AS wanted  // a name, domain or ID; left empty, it takes an example
MATCH (company:Company)<-[:RESOLVES_TO]-(known:Record)
WITH wanted, company, known, CASE
  WHEN wanted = '' THEN coalesce(company.ultimate_parent <> company.rox_id, false)
  WHEN toLower(wanted) IN [toLower(company.name), toLower(company.rox_id), company.domain, company.email] THEN 2
  WHEN toLower(wanted) IN [toLower(known.name), toLower(known.source_id), known.domain, known.email] THEN 1
END AS fit WHERE fit IS NOT NULL
WITH wanted, company, max(fit) AS fit, count(known) AS records ORDER BY records DESC, company.name
WITH wanted, fit, collect(company) AS found ORDER BY fit DESC LIMIT 1
UNWIND CASE wanted WHEN '' THEN found[..1] ELSE found END AS company
MATCH (company)-[:SUBSIDIARY_OF*0..10]-(relative:Company)
WITH DISTINCT relative
MATCH path = (relative)-[:SUBSIDIARY_OF*0..1]->()
RETURN path

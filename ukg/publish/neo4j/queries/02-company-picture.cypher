// A company's full picture
WITH '' AS wanted  // a name, domain or ID; left empty, it takes an example
MATCH (company:Company)<-[:RESOLVES_TO]-(known:Record)
WITH wanted, company, known, CASE
  WHEN wanted = '' THEN coalesce(company.open_tickets, 0) > 0 AND COUNT { (company)--() } < 25
  WHEN toLower(wanted) IN [toLower(company.name), toLower(company.rox_id), company.domain, company.email] THEN 2
  WHEN toLower(wanted) IN [toLower(known.name), toLower(known.source_id), known.domain, known.email] THEN 1
END AS fit WHERE fit IS NOT NULL
WITH wanted, company, max(fit) AS fit, count(known) AS records ORDER BY records DESC, company.name
WITH wanted, fit, collect(company) AS found ORDER BY fit DESC LIMIT 1
UNWIND CASE wanted WHEN '' THEN found[..1] ELSE found END AS company
CALL (company) {
  MATCH path = (company)-[*0..1]-() RETURN path
  UNION
  MATCH path = (company)<-[:WORKS_AT]-(:Person)<-[:RESOLVES_TO|RAISED_BY]-() RETURN path
}
WITH path ORDER BY length(path)
WITH count(*) AS paths, collect(path)[..2000] AS first
UNWIND first AS path
RETURN path, size(first) + ' of ' + paths AS shown

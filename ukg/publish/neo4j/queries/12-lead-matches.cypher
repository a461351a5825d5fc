// People whose employer no source names, with the company that they were matched to
MATCH (person:Person)-[:WORKS_AT {source: 'inferred'}]->(company:Company)
RETURN person.ukg_caption AS name, person.email AS email, company.ukg_caption AS company
ORDER BY company, name

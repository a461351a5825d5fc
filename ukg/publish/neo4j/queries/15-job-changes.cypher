// People who changed jobs, and where they went
MATCH (person:Person)-[job:WORKED_AT]->(former:Company)
OPTIONAL MATCH (person)-[:WORKS_AT {is_primary: true}]->(current:Company)
RETURN person.ukg_caption AS name, former.ukg_caption AS was_at, current.ukg_caption AS now_at, job.until AS until
ORDER BY until DESC, name

// Entities that share a domain, phone or postcode
MATCH (entity:Company|Person)
UNWIND ['domain', 'phone', 'postcode'] AS attribute
WITH attribute, entity[attribute] AS value, entity.ukg_caption AS name WHERE value IS NOT NULL
WITH attribute, value, count(*) AS entities, collect(name)[..10] AS names WHERE entities > 1
RETURN attribute, value, entities, names
ORDER BY attribute, entities DESC, value

-- One statement per record in an entity. A JSON string is a Turtle string too.
select
    iri || ' a ukg:Record ; ukg:source ' || to_json(source) || ' ; ukg:source_id ' || to_json(source_id)
    || ' ; ukg:resolvesTo ' || entity_iri
    || if(is_duplicate, ' ; stardog:entityMatch ' || match_iri, '') || ' .'
from ({members})
order by all

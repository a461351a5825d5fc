-- One row per record in an entity, with its IRIs. A record that was read from RDF keeps its own.
select
    record,
    entity,
    members.source,
    source_id,
    if(
        members.source in (select source from rdf_sources)
        and regexp_full_match(source_id, '[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*'),
        '<' || source_id || '>',
        '<urn:ukg:record:' || entity_type || ':' || members.source || ':' || url_encode(source_id) || '>'
    ) as iri,
    '<urn:ukg:entity:' || url_encode(rox_id) || '>' as entity_iri,
    '<urn:ukg:match:' || url_encode(rox_id) || '>' as match_iri,
    count(*) over (partition by entity) > 1 as is_duplicate
from state.members
join state.identities using (entity)

-- One statement per scored pair of duplicates.
with duplicates as ({members})

select
    one.match_iri || ' stardog:hasEntityMatchInfo [ a stardog:EntityMatchInfo ; stardog:entity1 '
    || least(one.iri, other.iri) || ' ; stardog:entity2 ' || greatest(one.iri, other.iri)
    || ' ; stardog:matchScore "' || score || '"^^xsd:double ] .'
from scores
join duplicates as one on one.record = left_record
join duplicates as other on other.record = right_record
order by all

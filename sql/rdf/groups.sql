-- One statement per set of duplicates.
select distinct match_iri || ' a stardog:EntityMatch ; ukg:entity ' || entity_iri || ' .'
from ({members})
where is_duplicate
order by all

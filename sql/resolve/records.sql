-- One row per record of one entity type. Its `version` changes whenever anything that a look-up reads of it does.
with domains as (
    select
        record,
        list(domain order by domain) filter (standing = 'lent') as lent_domains,
        list(domain order by domain) filter (standing = 'low_fidelity') as low_fidelity_domains
    from state.company_domains
    where standing <> 'own' and $entity_type = 'company'
    group by record
)

select
    lookup.*,
    lent_domains,
    low_fidelity_domains,
    xor(digest, hash(lent_domains, low_fidelity_domains)) as version
from lookup
left join domains using (record)
where entity_type = $entity_type

-- One row per domain that exactly one company holds.
--   held   entity, domain and standing: each company's own domains, or the one that its people lend it
with best as (
    from held
    qualify standing = 'own' or not bool_or(standing = 'own') over (partition by domain)
)

select domain, min(entity) as entity
from best
group by domain
having count(distinct entity) = 1

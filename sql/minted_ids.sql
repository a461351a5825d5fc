-- One row per founder, in order: a name-based UUID (version 3) in the store's namespace.
with digests as (select md5($namespace::blob || encode(record || ':' || attempt)) as hex from founders)

select concat(
    hex[1:8], '-', hex[9:12], '-3', hex[14:16], '-',
    '89ab89ab89ab89ab'[strpos('0123456789abcdef', hex[17])], hex[18:20], '-', hex[21:32]
) as rox_id
from digests

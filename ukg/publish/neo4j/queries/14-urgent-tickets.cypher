// Customers with open tickets of high or urgent priority
MATCH (ticket:Ticket {is_open: true})-[:CONCERNS]->(company:Company)
WHERE toLower(ticket.priority) IN ['urgent', 'high']
RETURN company.ukg_caption AS name, company.rox_id AS rox_id, count(ticket) AS tickets, collect(ticket.name) AS subjects
ORDER BY tickets DESC, name

// Open pipeline at companies with open tickets and falling usage
MATCH (company:Company)
WHERE company.open_pipeline > 0 AND company.open_tickets > 0
  AND company.recent_events < company.earlier_events
RETURN company.ukg_caption AS name, company.open_pipeline AS open_pipeline, company.pipeline_currency AS currency,
  company.open_tickets AS open_tickets,
  company.earlier_events AS earlier_events, company.recent_events AS recent_events
ORDER BY open_pipeline DESC

-- One row per company record and domain that it holds.
create table state.company_domains (
    record bigint,
    domain text,  -- comparable with lookup.work_domain
    standing text  -- own; lent (by its people); or low_fidelity, which neither matches nor survives
)

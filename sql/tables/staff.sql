-- One row per company record and person that it has, known by an e-mail address or an ID link.
create table state.staff (record bigint, person bigint)

# Log-odds that are added to the match weights of weights.yaml, by entity type and level.
# tests/benchmarks/fit_weights.py fits them to labelled data, and writes this file.
company:
  different countries: 0.05
  different legal forms: 0.03
  different names with a word in common: -0.15
  different phone: -0.12
  different sites on one domain: -0.01
  domains one typo apart: -0.01
  most of their people are the same: -0.01
  one holds the other as a second name: 0.03
  one name adds a place or a number: 0.01
  one name adds the other's city: -0.01
  one name is part of the other: -0.01
  one of their few people in common: 0.01
  same brand on two country domains: -0.02
  same city: 0.01
  same city, another address: -0.09
  same country: 0.04
  same country too: -0.1
  same domain: -0.24
  same industry: -0.15
  same legal form: 0.03
  same name: 0.01
  same name but for words such as Group: -0.02
  same phone: -0.05
  same postcode: -0.1
  same street address: -0.08
  similar names: 0.01
  their people use a domain that many companies' people use: -0.01
person:
  a nickname or middle name: 0.01
  a private and a work address: 0.03
  addresses at different employers: 0.01
  birth dates close together: 0.05
  birth dates one typo apart: 0.01
  different addresses at one employer: 0.01
  different birth dates: 0.04
  different employers: 0.02
  different first names: 0.05
  different last names: 0.02
  different last names too: 0.01
  different places: 0.04
  first names one typo apart: 0.01
  last names one typo apart: 0.02
  more than a name: 0.05
  only a name to go by: 0.02
  same birth date: 0.05
  same city: 0.05
  same city, another address: 0.01
  same e-mail address: -0.01
  same employer: 0.02
  same first name: 0.05
  same last name: 0.05
  same postcode: 0.04
  similar but different first names: 0.03
  similar but different last names: 0.01
  similar e-mail addresses: 0.01
  similar employers with different domains: 0.01

# The shipped match weights. A comparison of two records ends in one level, such as "same domain". Each level says how
# likely that outcome is for three kinds of pair. `pipeline/match/` has the conditions, and the counts and scales.
#
# For two records of one entity:
#   same      The chance, which training adapts to the data. Without it, the other two are relative to that chance.
#   most      What training may raise `same` to, where it could take relatives or namesakes for matches.
# For two related entities, such as relatives or the companies of one group:
#   related   The chance.
# For two strangers, the chance is (others + each * count) / records + chance * scale:
#   others    How many strangers in the data are expected to agree in this way.
#   each      How many more are, for each one that the level counts, such as records with that name.
#   chance    The part that does not shrink as the data grows.
#   floor     The least that it is where other evidence implies it, as colleagues share an address.
#
#   vague     The agreement is too weak to hide a plain disagreement between other records of two groups.

# How many related entities an entity is expected to have in the data.
related_share: {company: 0.05, person: 0.08, custom: 0.05}

# What is assumed beside training's counts, since a value that is rare here may still be common in the world.
unseen:
  first_name: 3  # added to each first name's count
  last_name: -0.5
  city: 20
  world: 700  # so many imagined people bear names as often as the world does
  rarest_name: 0.015  # namesakes that are expected of the rarest whole name
  whole_name: 0.25  # and at most of any other, beside those that are seen
  clustering: 3  # how much more often a first and a last name meet than chance would have it
  agency: 100  # how much likelier another name is, where only a company's people have the domain
  group: 0.5  # how likely a group is on a domain where no source shows one, against one where a source does
  reissued: 2000  # how much likelier it is that two people had an address which is only a first name

# Lead-to-account matching. Each finding multiplies the odds that a company is the lead's, which start at 1.
lead:
  stated: 100  # another record of the person names it
  unit: 20  # for each label of the e-mail's host that it holds beyond the domain
  domain: 50  # of the e-mail or the website
  colleagues: 6  # its people use that domain
  other_domain: 0.2
  name: 9
  near_name: 5  # a typo or two away
  short_name: 1  # one starts the other
  other_name: 0.25
  country: 1.5
  other_country: 0.05
  match: 0.8  # the share of all the odds, those of no company included, from which a lead is attached

address:
  same street address: {each: 1, floor: 0.6, related: 0.5}
  same postcode: {others: 2, each: 1, floor: 0.6, related: 0.6}
  postcodes one typo apart: {others: 10, each: 6, floor: 0.6, related: 0.7}
  same city, another address: {each: 4, floor: 0.6, related: 1.5}
  same city: {each: 1.2, floor: 0.6, related: 0.7}
  different places in one region: {chance: 0.15, related: 0.2, same: 0.04}
  different places: {chance: 0.9, related: 0.5, same: 0.1}

  different countries: {chance: 0.6, related: 0.4, same: 0.02}
  same country too: {chance: 1, related: 1}
  same region: {chance: 0.3, related: 0.8, vague: true}
  same country: {others: 800, each: 2, related: 0.8, vague: true}

company:
  same name: {each: 1, related: 0.06, same: 0.7}
  same name but for words such as Group: {each: 2, related: 0.35}
  one name adds the other's city: {others: 0.1, related: 0.25}
  names one typo apart: {each: 3, chance: 0.002, related: 0.2}
  one name abbreviates the other: {others: 0.3, each: 4, related: 0.4}
  one holds the other as a second name: {others: 0.05, each: 1, related: 0.4}
  one name adds a place or a number: {others: 0.05, each: 0.05, related: 0.25, same: 0.003, most: 0.01}
  one name is part of the other: {others: 0.4, each: 0.6, related: 1, vague: true}
  similar names: {others: 0.2, each: 0.1, related: 0.06, same: 0.02, most: 0.05}
  different names with a word in common: {others: 3, each: 1, related: 0.3, same: 0.015, most: 0.04}
  different names: {chance: 1, related: 0.15, same: 0.01, most: 0.025}

  same legal form: {chance: 0.7, related: 0.35}
  different legal forms: {chance: 0.6, related: 0.7, same: 0.05, most: 0.3}

  different sites on one domain: {others: 0.01, related: 0.3, same: 0.01, most: 0.03}
  their people use a domain that many companies' people use: {each: 0.7, related: 1}
  one person of each has the same domain: {others: 0.7, related: 0.5}
  same domain: {each: 0.015, related: 0.45, same: 0.88}
  domains one typo apart: {others: 0.4, chance: 0.002, floor: 0.03, related: 0.8}
  same brand on two country domains: {others: 0.1, each: 1, floor: 0.06, related: 0.2, same: 0.1}
  same brand on different domains: {others: 0.1, each: 1, floor: 0.3, related: 0.15, same: 0.02, most: 0.05}
  similar domains: {others: 1, floor: 0.3, related: 0.15, same: 0.015, most: 0.02}
  its people use another domain: {chance: 0.8, related: 0.3, same: 0.25}
  different domains: {chance: 0.8, related: 0.3, same: 0.03, most: 0.1}

  most of their people are the same: {others: 0.003, related: 0.01}
  several people in common: {others: 0.05, related: 0.08}
  one of their few people in common: {others: 0.06, related: 0.06}
  one person in common: {others: 0.4, related: 0.15}
  no people in common: {chance: 1, related: 0.9, same: 0.3}

  same phone: {each: 0.05, related: 0.22, same: 0.6}
  different phone: {chance: 1, related: 0.78, same: 0.3}

  same e-mail: {each: 0.05, related: 0.22, same: 0.6}
  different e-mail: {chance: 1, related: 0.78, same: 0.3}

  same industry: {chance: 0.4, related: 0.9}

person:
  same first name: {each: 1, related: 0.02, same: 0.85}
  a nickname or middle name: {each: 1.5, related: 0.03}
  first names one typo apart: {each: 2, related: 0.04}
  same first initial: {chance: 0.08, related: 0.12, vague: true}
  similar but different first names: {chance: 0.01, related: 0.04, same: 0.003, most: 0.03}
  different first names: {chance: 0.97, related: 0.9, same: 0.002, most: 0.1}

  same last name: {each: 1, related: 0.9, same: 0.9}
  part of a double last name: {each: 3, related: 1}
  last names one typo apart: {each: 2, related: 1}
  same last initial: {chance: 0.08, related: 1, vague: true}
  similar but different last names: {each: 0.05, chance: 0.001, related: 0.01, same: 0.003, most: 0.1}
  different last names too: {chance: 3, related: 0.3}
  different last names: {chance: 1, related: 0.1, same: 0.01, most: 0.1}

  middle names agree: {chance: 0.1, related: 0.2, same: 0.9}
  different middle names: {chance: 0.9, related: 0.8, same: 0.05}

  same e-mail address: {each: 0.001, related: 0.001, same: 0.7}
  same user name: {each: 0.03, related: 0.02}
  a relay address or the same user name: {chance: 1, related: 1}
  e-mail addresses one typo apart: {others: 0.05, related: 0.02}
  one employer numbered their addresses: {chance: 0.05, related: 0.2, same: 0.002, most: 0.005}
  same numbered mailbox at another provider: {chance: 0.05, related: 0.05}
  two spellings of one name at one employer: {chance: 0.35, related: 0.7, same: 0.1}
  similar e-mail addresses: {chance: 0.3, related: 1}
  different addresses at one employer: {chance: 0.7, related: 0.7, same: 0.02}
  addresses at different employers: {chance: 1, related: 1}
  a private and a work address: {chance: 0.3, related: 0.3, same: 0.12}
  different private addresses: {chance: 0.15, related: 0.15, same: 0.015}

  same employer: {others: 2, each: 1, related: 0.7, same: 0.92}
  similar employers: {others: 10, each: 2, related: 0.8}
  similar employers with different domains: {chance: 0.5, related: 1}
  different employers: {chance: 1, related: 0.3, same: 0.04, most: 0.15}

  different extensions of one phone: {each: 0.1, floor: 0.5, related: 0.3, same: 0.01}
  same phone: {each: 0.1, floor: 0.06, related: 0.3, same: 0.6}
  phones one typo apart: {others: 5, floor: 1, related: 1}
  different phones: {chance: 1, related: 0.7, same: 0.3}

  same birth date: {each: 1, related: 0.02, same: 0.8}
  birth dates one typo apart: {each: 0.5, chance: 0.002, related: 0.005, same: 0.08}
  birth dates close together: {each: 4, chance: 0.04, related: 0.08, same: 0.03}
  different birth dates: {chance: 0.95, related: 0.9, same: 0.01, most: 0.1}

  same title: {chance: 0.15, related: 0.15, same: 0.6}
  different titles: {chance: 0.85, related: 0.85, same: 0.4}

  more than a name: {chance: 1, related: 1}
  only a name to go by: {chance: 4, related: 1}

# An attribute of the user's own, whose name takes the place of {}. Few entities share a value of a telling kind.
telling:
  same {}: {each: 1, related: 0.15, same: 0.8}
  "{} one typo apart": {each: 4, related: 0.4}
  similar {}: {others: 3, each: 4, related: 2}
  different {}: {chance: 0.9, related: 0.5, same: 0.03, most: 0.1}

common:
  same {}: {each: 1, related: 0.6, same: 0.8}
  "{} one typo apart": {each: 4, related: 0.8}
  similar {}: {others: 3, each: 4, related: 2}
  different {}: {chance: 0.9, related: 0.5, same: 0.1}

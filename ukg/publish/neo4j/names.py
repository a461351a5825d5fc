"""What entities are called in Neo4j."""

import re

from ukg.model.records import number_of


def entity_key(rox_id: str) -> int:
    """A node's `ukg_key`. It is made from the rox_id, so that a node never comes to stand for another entity."""
    return number_of(rox_id)


def label_of(type_name: str) -> str:
    """`billing_account` is BillingAccount."""
    return re.sub(r"(?:^|_)([a-z])", lambda letter: letter[1].upper(), type_name)

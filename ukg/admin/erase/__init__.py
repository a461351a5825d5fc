"""Removing a person for good. `pipeline/erasures` then keeps them out."""

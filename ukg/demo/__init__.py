"""A made-up business's Salesforce, Zendesk and usage extracts, at any size, with the truth beside them."""

from .sample import generate

__all__ = ["generate"]

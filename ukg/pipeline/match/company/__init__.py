"""Matching companies, by their own values and by what their people lend them."""

from .lending import lend
from .scheme import CompanyScheme

__all__ = ["CompanyScheme", "lend"]

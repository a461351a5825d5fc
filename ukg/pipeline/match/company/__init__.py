"""Matching companies, by their own values and by what their people lend them."""

from .lending import lend
from .strategy import CompanyStrategy

__all__ = ["CompanyStrategy", "lend"]

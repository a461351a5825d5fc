"""The review pages and the HTTP API."""

from .app import create_app, serve_pages
from .tokens import Tokens

__all__ = ["Tokens", "create_app", "serve_pages"]

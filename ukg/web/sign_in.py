"""A browser keeps its reviewer's token in a cookie that scripts cannot read."""

from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import Response

from .guard import SIGN_IN, SIGN_OUT, Access
from .rendering import go_to, render
from .tokens import COOKIE

router = APIRouter(include_in_schema=False)

COOKIE_SECONDS = 30 * 86400


@router.get(SIGN_IN)
def ask(request: Request, then: str = "/") -> Response:
    return render(request, "sign_in.html", then=then, fault=None)


@router.post(SIGN_IN)
def sign_in(request: Request, token: Annotated[str, Form()] = "", then: Annotated[str, Form()] = "/") -> Response:
    access: Access = request.app.state.access
    if not access.tokens.holder(token := token.strip()):
        return render(request, "sign_in.html", 401, then=then, fault="unknown token")
    response = go_to(then)
    is_secure = (access.public_origin or "").startswith("https:")
    response.set_cookie(COOKIE, token, COOKIE_SECONDS, httponly=True, samesite="lax", secure=is_secure)
    return response


@router.post(SIGN_OUT)
def sign_out() -> Response:
    response = go_to(SIGN_IN)
    response.delete_cookie(COOKIE)
    return response

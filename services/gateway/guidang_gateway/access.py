"""Who may call what. A route that names no roles is for admins alone."""

import hmac
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from flask import current_app, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from guidang_gateway.context import gateway
from guidang_shared.errors import Unavailable
from guidang_shared.register.tokens import ADMIN, Caller, Role, find_caller, token_hash

View = TypeVar("View", bound=Callable[..., Any])


def allow(*roles: Role) -> Callable[[View], View]:
    """Open a route to these roles, beside admin. It goes directly under `route`."""

    def mark(view: View) -> View:
        view.roles = roles  # type: ignore[attr-defined]
        return view

    return mark


def public(view: View) -> View:
    view.roles = None  # type: ignore[attr-defined]
    return view


any_role = allow("intake", "reviewer", "monitor")


def authorise() -> None:
    view = current_app.view_functions.get(request.endpoint or "")
    roles = getattr(view, "roles", ())
    if roles is None:
        return
    g.caller = found = _identify()
    if view and found.role != "admin" and found.role not in roles:
        raise Forbidden(f"A token with the role {found.role} may not do this")


def _identify() -> Caller:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (secret := secret.strip()):
        if hmac.compare_digest(secret.encode(), (gateway().settings.token or "").encode()):
            return ADMIN
        with keeping_the_address():
            if found := find_caller(gateway().register, token_hash(secret)):
                return found
    raise Unauthorized(
        "Send a valid token as `Authorization: Bearer TOKEN`",
        www_authenticate=WWWAuthenticate("bearer"),
    )


@contextmanager
def keeping_the_address() -> Iterator[None]:
    """For callers not yet known: the cause of an outage names the database's host."""
    try:
        yield
    except Unavailable as error:
        if error.members:  # A refusal of the register's own, and no outage.
            raise
        raise Unavailable("The register does not answer") from None


def caller() -> Caller:
    return g.caller


def only_owner() -> str | None:
    """The name that the caller's reading is confined to, if any."""
    return caller().name if caller().role == "intake" else None

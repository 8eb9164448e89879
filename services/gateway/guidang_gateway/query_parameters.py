"""Refusing query parameters that a route does not take.

Ignored, `?fond=0194` would put a batch into the default fonds. Only a GET may have a name that is
like none of the route's, since browsers and proxies add their own.
"""

import re
from difflib import get_close_matches
from typing import Any

from flask import Flask, request

from guidang_shared.errors import BadInput

# Two letters that have changed places in a word of four are this alike.
_LEAST_LIKENESS = 0.75
# A client may add these to every request, and they change nothing where they are not taken.
_ON_ANY_ROUTE = {"fonds", "wait"}
_PATH_VARIABLE = re.compile("<[^>]*>|{[^}]*}")


def refuse_unknown_parameters(app: Flask, paths: dict[str, Any]) -> None:
    """`paths` are those of the OpenAPI file."""
    known = {
        (_PATH_VARIABLE.sub("*", path), method.upper()): {
            one["name"]
            for one in (*item.get("parameters", ()), *operation.get("parameters", ()))
            if one["in"] == "query"
        }
        for path, item in paths.items()
        for method, operation in item.items()
        if method != "parameters"
    }

    @app.before_request
    def check() -> None:
        if not (request.query_string and request.url_rule):
            return
        names = known.get((_PATH_VARIABLE.sub("*", request.url_rule.rule), request.method), set())
        for name in sorted(request.args.keys() - names - _ON_ANY_ROUTE):
            if meant := get_close_matches(name.lower(), names, 1, _LEAST_LIKENESS):
                raise BadInput(
                    "misspelt_parameter", "There is no parameter `{name}`; do you mean `{meant}`?",
                    name=name, meant=meant[0],
                )  # fmt: skip
            if request.method not in ("GET", "HEAD", "OPTIONS"):
                raise BadInput(
                    "unknown_parameter",
                    "This route has no query parameter `{name}`; see /openapi.json",
                    name=name[:60],
                )

"""The options of every command that talks to a gateway."""

import functools
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import click


def with_client(command: Callable[..., None]) -> Callable[..., None]:
    """Add --url and --token, and pass the command a `client`."""

    @click.option(
        "--url", envvar="GUIDANG_URL", default="http://127.0.0.1:8000", show_default=True,
        help="The gateway's address, or set GUIDANG_URL.",
    )  # fmt: skip
    @click.option("--token", envvar="GUIDANG_TOKEN", help="Better set as GUIDANG_TOKEN.")
    @functools.wraps(command)
    def connected(url: str, token: str | None, **options: Any) -> None:
        from guidang.client import Client

        command(client=Client(url, token or _local_token(url), patience=10), **options)

    return connected


def _local_token(url: str) -> str:
    from guidang.stack.admin_token import stored_token
    from guidang_shared.errors import BadInput
    from guidang_shared.settings import load_settings

    is_local = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
    if is_local and (token := stored_token(load_settings().data)):
        return token
    raise BadInput("Set GUIDANG_TOKEN; `guidang serve` keeps one in its data folder")

"""The options that say where an installation is."""

import functools
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import click

data_option = click.option(
    "--data",
    metavar="FOLDER",
    help="Where the register is kept, or set GUIDANG_DATA.  [default: guidang-data]",
)

# Enough for a gateway to restart, and little to wait for one that is not there.
_PATIENCE_SECONDS = 4


def with_client(command: Callable[..., None]) -> Callable[..., None]:
    """Add --url and --token, and pass the command a `client`."""

    @click.option(
        "--url", envvar="GUIDANG_URL", default="http://127.0.0.1:8000", show_default=True,
        metavar="URL", help="The gateway's address, or set GUIDANG_URL.",
    )  # fmt: skip
    @click.option(
        "--token", envvar="GUIDANG_TOKEN",
        help="Better set as GUIDANG_TOKEN, which other users cannot see. For a gateway on this"
        " machine, the default is the admin token in the data folder.",
    )  # fmt: skip
    @functools.wraps(command)
    def connected(url: str, token: str | None, **options: Any) -> None:
        from guidang.client import Client

        command(client=Client(url, token or _local_token(url), _PATIENCE_SECONDS), **options)

    return connected


def _local_token(url: str) -> str:
    from guidang.stack.admin_token import stored_token, token_path
    from guidang_shared.errors import BadInput
    from guidang_shared.settings import load_settings

    if urlsplit(url).hostname not in ("127.0.0.1", "localhost", "::1"):
        raise BadInput(f"Set GUIDANG_TOKEN to a token for {url}")
    data = load_settings().data
    if token := stored_token(data):
        return token
    raise BadInput(
        f"There is no token in {token_path(data)}. Start `guidang serve` here, or set"
        " GUIDANG_TOKEN, or set GUIDANG_DATA to its data folder"
    )

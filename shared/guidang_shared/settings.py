"""The `GUIDANG_*` environment variables, checked once at start-up."""

import base64
import difflib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from guidang_shared.errors import BadInput

PREFIX = "GUIDANG_"
MAX_ADVISER_SECONDS = 600

_FILES_URL = re.compile(r"/|file:///|s3://[^/@?:]+(/[^?]*)?$")
_STANDARD_SECRET = "whsec_"
_Positive = Annotated[int, Meta(ge=1)]
_URL = r"https?://((?![,;，；]https?://)\S)*[^\s,;，；]"
_Urls = Annotated[str, Meta(pattern=rf"^{_URL}(\s+{_URL})*\s*$")]
# Where the validator's own words would be a pattern. The value is never shown: it may be a secret.
_EXPECTED = {
    "database_url": "like postgresql://USER:PASSWORD@HOST/NAME, or sqlite:///PATH",
    "redis_url": "like redis://:PASSWORD@HOST/0, or begin with rediss:// or unix://",
    **dict.fromkeys(("token", "adviser_key"), "ASCII letters, digits and signs, with no spaces"),
    **dict.fromkeys(
        ("webhook_urls", "webhook_change_urls"),
        "addresses that begin with http:// or https://, with only spaces between them",
    ),
    "webhook_secret": "at least 16 characters long",
    "log_level": "debug, info, warning or error",
}


class Settings(Struct, frozen=True):
    data: str = "guidang-data"
    database_url: Annotated[str, Meta(pattern=r"^(sqlite|postgresql)://")] | None = None
    redis_url: Annotated[str, Meta(pattern=r"^(rediss?|unix)://")] | None = None
    token: Annotated[str, Meta(pattern=r"^[!-~]+$")] | None = None
    files_url: str | None = None
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535)] = 8000
    gateway_processes: _Positive = 2
    max_backlog: _Positive = 2_000_000
    stage_seconds: _Positive = 60
    webhook_urls: _Urls | None = None
    webhook_change_urls: _Urls | None = None
    webhook_secret: Annotated[str, Meta(min_length=16)] | None = None
    encoder_path: str | None = None
    adviser_url: str | None = None
    adviser_model: str | None = None
    adviser_key: Annotated[str, Meta(pattern=r"^[!-~]+\Z")] | None = None
    adviser_seconds: Annotated[float, Meta(gt=0, le=MAX_ADVISER_SECONDS)] = 30
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def register_url(self) -> str:
        return self.database_url or f"sqlite:///{Path(self.data).resolve() / 'register.sqlite'}"

    @property
    def webhooks(self) -> list[str]:
        return (self.webhook_urls or "").split()

    @property
    def change_webhooks(self) -> list[str]:
        return (self.webhook_change_urls or "").split()

    @property
    def webhook_key(self) -> bytes:
        """A secret that begins as in Standard Webhooks is Base64, with or without its padding."""
        secret = self.webhook_secret or ""
        if not secret.startswith(_STANDARD_SECRET):
            return secret.encode()
        encoded = secret.removeprefix(_STANDARD_SECRET).rstrip("=")
        try:
            return base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        except ValueError:
            raise BadInput(
                "bad_webhook_secret",
                "Bad setting: GUIDANG_WEBHOOK_SECRET must be Base64 after whsec_",
            ) from None

    def as_environment(self) -> dict[str, str]:
        values = msgspec.structs.asdict(self)
        return {PREFIX + key.upper(): str(value) for key, value in values.items() if value}


def host_and_port(host: str, port: int) -> str:
    """As in a URL, where an IPv6 address needs brackets."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def load_settings(**overrides: Any) -> Settings:
    """Read the environment; an override that is None is ignored, and so is an empty variable."""
    values: dict[str, Any] = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and value
    }
    for name in values.keys() - set(Settings.__struct_fields__):
        if meant := difflib.get_close_matches(name, Settings.__struct_fields__, 1, cutoff=0.85):
            given, known = PREFIX + name.upper(), PREFIX + meant[0].upper()
            raise BadInput(
                "unknown_setting", "Unknown {given}: did you mean {known}?",
                given=given, known=known,
            )  # fmt: skip
    values |= {name: value for name, value in overrides.items() if value is not None}
    try:
        settings = msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        cause, _, name = str(error).rstrip("`").rpartition(" - at `$.")
        fault = f" must be {_EXPECTED[name]}" if name in _EXPECTED else f": {cause}"
        message = PREFIX + name.upper() + fault
        raise BadInput("bad_setting", "Bad setting: {cause}", cause=message) from None
    if (settings.webhooks or settings.change_webhooks) and not settings.webhook_key:
        raise BadInput("no_webhook_secret", "Webhooks need GUIDANG_WEBHOOK_SECRET to sign with")
    if settings.files_url and not _FILES_URL.match(settings.files_url):
        raise BadInput(
            "bad_files_url",
            "Bad setting: GUIDANG_FILES_URL must be a folder's full path, or s3://BUCKET/PREFIX "
            "with its server and key in the AWS_ variables",
        )
    if settings.adviser_url:
        _check_adviser_url(settings.adviser_url)
    return settings


def _check_adviser_url(url: str) -> None:
    """The error does not repeat it, since it may hold a password."""
    from urllib3.util import parse_url

    with suppress(ValueError):
        parts = parse_url(url)
        is_server = parts.scheme in ("http", "https") and (parts.host or "").encode("idna")
        if is_server and not (parts.auth or parts.query or parts.fragment):
            return
    raise BadInput(
        "bad_adviser_url",
        "Bad setting: GUIDANG_ADVISER_URL must be like http://127.0.0.1:8080/v1, with no query or "
        "password; a key goes in GUIDANG_ADVISER_KEY",
    )

"""A wrong setting is named, with what it must be and without its value."""

import pytest

from guidang_shared.errors import BadInput
from guidang_shared.settings import load_settings

SECRET = "s" * 16


@pytest.mark.parametrize(
    ("name", "value", "cure"),
    [("webhook_urls", "http://a/1,http://b/2", "only spaces between"),
     ("webhook_urls", "http://a/1, http://b/2", "only spaces between"),
     ("webhook_change_urls", "http://a/1；http://b/2", "only spaces between"),
     ("webhook_secret", "hunter2", "at least 16"),
     ("redis_url", "cache:6379", "redis://"),
     ("database_url", "mysql://u:hunter2@db/x", "postgresql://"),
     ("log_level", "verbose", "debug, info"),
     ("port", "70000", "<= 65535")],
)  # fmt: skip
def test_a_wrong_setting_is_named_with_its_cure(name, value, cure):
    with pytest.raises(BadInput, match=f"GUIDANG_{name.upper()}.*{cure}") as refusal:
        load_settings(**{"webhook_secret": SECRET, name: value})
    assert value not in str(refusal.value)


def test_an_address_may_hold_a_comma_or_another_address():
    urls = ["http://a/hook?to=1,2", "https://b/?next=http://c/"]
    assert load_settings(webhook_urls=" ".join(urls), webhook_secret=SECRET).webhooks == urls

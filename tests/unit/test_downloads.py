import pytest
from flask import Flask
from werkzeug.http import parse_options_header

from guidang_gateway.downloads import download, result_sheet


def saved_as(respond):
    with Flask(__name__).test_request_context(), respond() as response:
        header = response.headers["Content-Disposition"]
    assert header.isascii() and header.isprintable()
    return parse_options_header(header)[1]["filename"]


@pytest.mark.parametrize(
    ("batch", "name"),
    [
        ("目录：2016.xlsx", "目录：2016-结果.csv"),
        ("移交 2016.3", "移交 2016.3-结果.csv"),
        ("a\x7fb\r\n\0\x85\u202e\ud800", "a_b______-结果.csv"),
        ('../a\\"b".csv', "_a__b_-结果.csv"),
        ("...", "未命名-结果.csv"),
        (".csv", "未命名-结果.csv"),
        ("档" * 5_000, "档" * 64 + "-结果.csv"),
    ],
    ids=range(7),
)
def test_a_batch_of_any_name_gives_its_result_sheet(batch, name):
    assert saved_as(lambda: result_sheet([], batch, "csv")) == name


@pytest.mark.parametrize(
    ("given", "name"),
    [("a\x7f.pdf", "a_.pdf"), ("", "未命名"), ("x" * 300 + ".ofd", "x" * 200 + ".ofd")],
    ids=range(3),
)
def test_a_file_keeps_its_suffix(given, name):
    assert saved_as(lambda: download(given, lambda file: None)) == name

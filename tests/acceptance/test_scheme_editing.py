"""Editing a scheme's categories and clauses, in the page and in Excel."""

import io
from contextlib import closing

import openpyxl
import pytest
from playwright.sync_api import expect

from harness.browser import click, visit
from harness.stacks import ServedStack


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with closing(ServedStack(tmp_path_factory.mktemp("scheme"))) as served:
        yield served


def candidate(http, route, name, content):
    job = http("POST", f"/v1/jobs/{route}", fields={"file": (name, content)}).json()
    while job["state"] in ("queued", "running"):
        job = http("GET", f"/v1/jobs/{job['id']}?wait=5").json()
    return job["result"]


def test_the_editor_keeps_a_renamed_categorys_id_and_names_a_clause_without_terms(stack, page):
    before = stack.client.call("GET", "/v1/schemes/active")["categories"][0]
    visit(page, "方案")
    page.locator(".batches button", has_text="保管期限表").click()
    click(page, "添加一行")
    row = page.locator(".grid tbody tr").last
    for column, value in {"条款号": "6", "条款内容": "银行对账单", "保管期限": "10年"}.items():
        row.get_by_label(column).fill(value)
    expect(page.get_by_text("暂不生效")).to_contain_text("条款 6")

    page.locator(".batches button", has_text="类别").click()
    expect(page.locator(".grid")).not_to_contain_text("标识")
    page.get_by_label("类别", exact=True).first.fill("党务")
    page.get_by_label("代码").first.fill("DW")
    click(page, "保存为候选版本")
    notes = page.locator("details", has_text="训练说明")
    expect(notes).to_contain_text("随之改名：党群 → 党务")
    expect(notes).to_contain_text("暂不生效：6")
    click(page, "启用此版本")
    page.get_by_role("heading", name="使用中的版本").wait_for()
    after = stack.client.call("GET", "/v1/schemes/active")["categories"][0]
    assert (after["name"], after["code"], after["id"]) == ("党务", "DW", before["id"])


def test_a_deleted_categorys_examples_do_not_follow_its_code(http):
    rows = [f"{name * 2}第{n}号,{name}" for name in "甲乙丙" for n in range(3)]
    past = "\n".join(["题名,类别", *rows]).encode()
    base = candidate(http, "train?fresh=true", "往年.csv", past)["version"]

    def edited(base, edit):
        book = openpyxl.load_workbook(
            io.BytesIO(http("GET", f"/v1/schemes/{base}?format=xlsx").data)
        )
        edit(book["类别"])
        book.save(saved := io.BytesIO())
        return candidate(http, f"scheme?base={base}", "方案.xlsx", saved.getvalue())

    def give_codes(sheet):
        for line in (2, 3, 4):
            sheet.cell(line, 2, f"0{line}")

    def replace_and_rename(sheet):
        sheet.delete_rows(2)
        sheet.append(["丁", "02"])
        sheet.cell(2, 1, "戊")

    result = edited(edited(base, give_codes)["version"], replace_and_rename)
    assert result["summary"]["own_examples"] == {"戊": 3, "甲": 3, "丁": 0}
    assert "Examples left out, since their category is gone: 3." in result["notes"]

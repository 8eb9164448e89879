"""Handing a year over with the command and with the button, and with one's own template."""

import zipfile
from contextlib import closing

import bagit
import pytest
from playwright.sync_api import expect

from harness.browser import choose_file, click, signed_in
from harness.stacks import TOKEN, ServedStack
from tests.packages import YEAR, paper

TITLES = "党委会会议记录", "董事会决议"


@pytest.fixture
def stack(tmp_path):
    """With two numbered items, of which the second is classified."""
    with closing(ServedStack(tmp_path)) as served:
        client, files = served.client, []
        for at, title in enumerate(TITLES, 1):
            (path := tmp_path / f"{at}.pdf").write_bytes(paper(at, title, day=at))
            files.append((path.name, path))
        client.wait(client.submit_files(files))
        for title, secrecy in zip(TITLES, ("", "秘密"), strict=True):
            (seen,) = client.call("GET", f"/v1/records?q={title}")["records"]
            named = {"id": seen["record"]["id"], "revision": seen["revision"], "secrecy": secrecy}
            client.call(
                "POST", "/v1/decisions", {"records": [named], "category": "行政", "period": "Y"}
            )
        assert client.call("POST", "/v1/jobs/number?wait=30", {"fonds": "0194"})["state"] == "done"
        yield served


def own_template(stack):
    printed = stack.run("transfer", "--print-template").stdout
    return printed.replace("原文/", "电子全文/").encode("gb18030")


def test_the_command_writes_a_bag_that_is_verified_without_the_server(stack, tmp_path):
    def transfer(name, *options, year=YEAR):
        return stack.run("transfer", "--year", year, "-o", tmp_path / name, *options)

    first = transfer("一", "--receiver", "岚溪市档案馆")
    assert "Items: 1;" in first.stdout and "Classified items left out: 1" in first.stdout
    bagit.Bag(str(tmp_path / "一")).validate()
    (template := tmp_path / "模板.toml").write_bytes(own_template(stack))
    second = transfer("二", "--classified", "--template", template)
    assert "Recorded as transfer 2 of the year" in second.stdout
    assert len(list((tmp_path / "二/data/电子全文/永久").iterdir())) == 2

    for refused, cause in (
        (transfer("一"), "is not empty"),
        (transfer("三", year=1999), "No record of 1999 has an archival code"),
        (transfer("三", "--template", tmp_path / "1.pdf"), "is not text"),
    ):
        assert refused.returncode and cause in refused.stderr
    assert not (tmp_path / "三").exists()
    listed = stack.client.call("GET", "/v1/transfers")["transfers"]
    assert [(one["destination"], one["receiver"]) for one in listed] == [
        (str(tmp_path / "二"), ""), (str(tmp_path / "一"), "岚溪市档案馆"),
    ]  # fmt: skip

    stack.close()
    whole = stack.run("verify", tmp_path / "一")
    assert whole.returncode == 0 and listed[1]["package"]["manifest_sha256"] in whole.stdout
    (original,) = (tmp_path / "一").rglob("*.pdf")
    original.unlink()
    lacking = stack.run("verify", tmp_path / "一")
    assert lacking.returncode == 1 and f"Missing: data/原文/永久/{original.name}" in lacking.stdout


def test_an_admin_hands_over_classified_items_under_a_template_of_their_own(stack, browser):
    with closing(signed_in(browser, f"{stack.url}/#file", TOKEN)) as page:
        step = page.locator("[data-step=transfer]")
        expect(step).to_contain_text("2 件未移交")
        choose_file(page, "目录.csv", "题名,日期\n党委会会议记录,2015")
        expect(page.locator("#notices")).to_contain_text("模板不是所需格式")
        choose_file(page, "错的.toml", own_template(stack).replace(b"item.box", b"item.boks"))
        expect(step).to_contain_text("错的.toml")
        page.get_by_label("接收单位").fill("<i>岚溪市档案馆</i>")
        click(page, "生成移交包")
        expect(step).to_contain_text("boks")

        choose_file(page, "市馆.toml", own_template(stack))
        expect(step).to_contain_text("市馆.toml")
        page.get_by_label("装入 1 件涉密件").check()
        click(page, "生成移交包")
        with page.expect_download() as download:
            page.locator("dialog").get_by_role("button", name="装入").click()
        names = zipfile.ZipFile(download.value.path()).namelist()
        assert sum("/电子全文/" in name for name in names) == 2
        expect(step).to_contain_text("2 件已移交")
        expect(step.locator("tbody")).to_contain_text("<i>岚溪市档案馆</i>")
        click(page, "详情")
        expect(page.locator("dialog")).to_contain_text("0194-WS·2015-Y-XZ-0002")

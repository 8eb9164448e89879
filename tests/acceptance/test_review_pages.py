"""The review screen in Chromium, with a second reviewer and on a bad network."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from harness.browser import SERIES, choose_file, click, press, send, signed_in, visit
from harness.stacks import ServedStack


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with closing(ServedStack(tmp_path_factory.mktemp("review"))) as served:
        yield served


def reviewed(stack):
    seen = stack.client.call("GET", "/v1/records?status=reviewed")["records"]
    return {
        record["fields"]["title"]: (record["category"]["name"], record["retention"]["period"])
        for record in (one["record"] for one in seen)
    }


def test_a_group_is_corrected_by_keyboard_without_the_member_left_out_and_undone(stack, page):
    send(stack, SERIES)
    visit(page, "复核")
    expect(page.locator(".group :checked")).to_have_count(4)
    press(page, "g", "ArrowDown", "Space", "3", "e", "Shift+Enter")
    # A second Enter, typed out of habit, must not agree to the shorter period.
    expect(page.locator("dialog")).to_contain_text("4 条记录的保管期限将短于")
    press(page, "Enter")
    expect(page.locator("dialog")).to_have_count(0)
    assert reviewed(stack) == {}

    press(page, "Shift+Enter")
    page.locator("dialog").wait_for()
    press(page, "y")
    expect(page.locator("h1")).to_have_text(SERIES[2])
    assert reviewed(stack) == {title: ("经营", "D10") for title in SERIES if title != SERIES[2]}

    press(page, "z")
    expect(page.locator(".queue .heading")).to_contain_text("待复核 5")
    assert reviewed(stack) == {}
    press(page, "f")
    page.keyboard.type("补")
    press(page, "Enter")
    expect(page.locator("h1")).to_have_text(SERIES[1])
    assert [title.strip("补") for title in reviewed(stack) if "补" in title] == SERIES[:1]


def test_the_slower_of_two_reviewers_is_told_and_overwrites_nothing(stack, browser, page):
    send(stack, SERIES[:1])
    visit(page, "人员")
    page.get_by_label("姓名").fill("李梅")
    press(page, "Enter")
    token = page.locator(".secret").input_value()
    click(page, "关闭")
    visit(page, "复核")
    expect(page.locator("h1")).to_have_text(SERIES[0])
    with closing(signed_in(browser, f"{stack.url}/#review", token)) as other:
        expect(other.locator("h1")).to_have_text(SERIES[0])
        press(other, "3", "Enter")
        expect(other.locator(".record")).to_contain_text("没有待复核的记录了")
    press(page, "4", "Enter")
    expect(page.locator("#notices")).to_contain_text("刚被别人改过")
    expect(page.locator(".record")).to_contain_text("已复核 李梅")
    assert reviewed(stack)[SERIES[0]][0] == "经营"


def test_the_queue_goes_out_to_excel_comes_back_and_is_undone_from_the_log(stack, page):
    send(stack, SERIES)
    visit(page, "复核")
    with page.expect_download() as sheet:
        click(page, "导出 Excel")
    choose_file(page, "复核.xlsx", sheet.value.path().read_bytes())
    page.get_by_label("没改动").check()
    expect(page.locator("dialog .figure").nth(1)).to_have_text("5确认")
    page.locator("dialog .primary").click()
    expect(page.locator(".record")).to_contain_text("没有待复核的记录了")
    visit(page, "日志")
    page.locator("tr", has_text="导入复核表").get_by_role("button").click()
    page.locator("dialog .primary").click()
    expect(page.locator("#notices")).to_contain_text("已撤销 5 条")
    assert reviewed(stack) == {}

"""A restored register in Chromium, from the admin's sign-in until work goes on."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from guidang.client import Client
from guidang_shared.errors import GuidangError
from harness.browser import Stalled, click, press, send, signed_in, visit
from harness.stacks import TOKEN, ServedStack


def number(stack, title):
    send(stack, [title])
    stack.client.call("POST", "/v1/jobs/number?wait=60", {"pattern": "{year}-{item}"})


@pytest.mark.parametrize(
    "ends",
    [[(Stalled.cut, "连接不上"), (Stalled.deliver, "已确认")],
     [(Stalled.lose_answer, "连接不上"), (Stalled.deliver, "小王")]],
    ids=["request lost", "answer lost"],
)  # fmt: skip
def test_an_admin_corrects_the_last_codes_and_the_tokens_before_anyone_goes_on(
    browser, tmp_path, ends
):
    with closing(ServedStack(tmp_path)) as first:
        tokens = {
            name: first.client.call("POST", "/v1/tokens", {"name": name, "role": "reviewer"})
            for name in ("小李", "小王")
        }
        number(first, "党委会会议记录")
        first.run("backup", tmp_path / "backup").check_returncode()
    first.run("restore", tmp_path / "backup").check_returncode()

    with (
        closing(ServedStack(tmp_path)) as stack,
        closing(browser.new_page(locale="zh-CN")) as reviewer,
        closing(signed_in(browser, f"{stack.url}/#file", TOKEN)) as admin,
    ):
        reviewer.goto(stack.url)
        reviewer.get_by_label("访问令牌").fill(tokens["小李"]["token"])
        press(reviewer, "Enter")
        expect(reviewer.get_by_role("alert")).to_contain_text("从备份恢复")

        codes = admin.get_by_label("实际的最后档号")
        expect(codes).to_have_value("2006-0001")
        codes.fill("2006_0007")
        click(admin, "核对完毕")
        expect(codes).to_be_focused()
        codes.fill("2006-0007")
        click(admin, "添加一个系列")
        admin.keyboard.type("2007-0003")
        admin.locator("tr", has_text="小王").get_by_label("停用").check()
        for end, outcome in ends:
            confirming = Stalled(admin, "restore/confirm")
            click(admin, "核对完毕")
            expect(admin.locator("dialog")).to_contain_text("2006-00072007-0003停用令牌：小王")
            press(admin, "y")
            end(confirming)
            expect(admin.locator("#notices")).to_contain_text(outcome)
        visit(admin, "日志")
        expect(admin.locator("tr", has_text="确认恢复")).to_contain_text("2007-0003，停用 小王")

        press(reviewer, "Enter")
        reviewer.locator("nav").wait_for()
        with pytest.raises(GuidangError, match="does not accept the token"):
            Client(stack.url, tokens["小王"]["token"]).call("GET", "/v1/me")
        number(stack, "第二次党委会会议记录")
        last_codes = stack.client.call("GET", "/v1/restore")["last_codes"]
        assert last_codes == ["2006-0008", "2007-0003"]

"""Numbering, versions, the log and the people in a browser, on a stack of their own."""

import re
import sqlite3
from contextlib import closing

import openpyxl
import pytest
from playwright.sync_api import expect

from harness.browser import SERIES, Stalled, choose_file, click, press, send, signed_in, visit
from harness.stacks import ServedStack
from tests.sample_files import notice, pdf, zipped

PARTY = "党委会会议记录"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with closing(ServedStack(tmp_path_factory.mktemp("admin-pages"))) as served:
        yield served


def send_dated(stack, *dates, query=""):
    documents = [{"title": PARTY, "date": date} for date in dates]
    return stack.client.call("POST", f"/v1/batches?wait=60{query}", documents)["id"]


def records(stack, query=""):
    return [one["record"] for one in stack.client.call("GET", f"/v1/records?{query}")["records"]]


def numbered(stack):
    """Each numbered record's fonds, by its date."""
    found = records(stack, "status=numbered")
    return {one["fields"]["date"]: one["archival_code"].partition("-")[0] for one in found}


def accept_all(stack):
    for seen in stack.client.call("GET", "/v1/records?limit=100")["records"]:
        one = {"id": seen["record"]["id"], "revision": seen["revision"]}
        stack.client.call("POST", "/v1/decisions", {"records": [one]})


def active(stack):
    return stack.client.call("GET", "/v1/schemes/active")["version"]


def retrain_and_activate(stack):
    version = stack.client.call("POST", "/v1/jobs/train?wait=60")["result"]["version"]
    stack.client.call("POST", f"/v1/snapshots/{version}/activate")
    return version


def agree(page):
    page.locator("dialog").locator(".grave, .primary").click()


def test_only_the_confirmed_year_count_and_fonds_are_numbered(stack, page):
    send_dated(stack, "20160301", "20170301")
    visit(page, "编目")
    year, dialog = page.locator("[name=year]"), page.locator("dialog")
    year.select_option("2016")
    expect(page.locator("[name=years]")).to_contain_text("2016 年度")
    page.get_by_label("全宗号").fill("0194")
    click(page, "为 1 条记录编号")
    expect(dialog).to_contain_text("全宗 0194，共 1 条2016 年1 条0194 是新的全宗号")
    send_dated(stack, "20160401")
    agree(page)
    expect(page.locator("p.wrong")).to_contain_text("未能完成")
    assert numbered(stack) == {}

    numbering = Stalled(page, "jobs/number")
    click(page, "为 2 条记录编号")
    agree(page)
    numbering.lose_answer()
    expect(page.locator("[data-step=print] .fonds")).to_contain_text("全宗 0194")
    expect(page.locator("[data-step=number] .figure")).to_have_text("0可以编号")
    expect(year).to_have_value("2016")
    assert numbered(stack) == {"20160301": "0194", "20160401": "0194"}

    year.select_option("2017")
    expect(page.locator("[name=years]")).to_contain_text("2017 年度")
    page.get_by_label("全宗号").fill("194")
    for answer in ("Enter", "y"):
        click(page, "为 1 条记录编号")
        expect(dialog).to_contain_text("194 是新的全宗号，请核对。已编过号的全宗：0194")
        assert "20170301" not in numbered(stack)
        agree(page)
        expect(dialog).to_contain_text("另起一套档号")
        press(page, answer)
    section = page.locator("[data-step=print] .fonds", has_text="全宗 194")
    with page.expect_download() as catalogue:
        section.get_by_text("下载全部").click()
    expect(year).to_have_value("2017")
    with catalogue.value.path().open("rb") as file:
        [sheet] = openpyxl.load_workbook(file)
    assert sheet["B4"].value.startswith("194-WS·2017") and sheet.max_row == 4


def test_each_held_count_leads_to_its_records(stack, page):
    send_dated(stack, "20160301", None)
    send_dated(stack, "20160301")
    example = send_dated(stack, "20010101", "20020101", query="&example=true&name=demo")
    send(stack, SERIES[:3])
    for label, size in (("疑似重复", 1), ("缺少日期", 1), ("示例", 2), ("待复核", 3)):
        page.goto(f"{stack.url}/#file?fonds=0194&years=all")
        figure = page.locator("[data-step=number] a.figure", has_text=label)
        expect(figure.locator("b")).to_have_text(str(size))
        figure.click()
        expect(page.locator(".entry")).to_have_count(size)
        marked = page.locator(".entry .tag", has_text="示例")
        expect(marked).to_have_count(size if label == "示例" else 0)
    page.goto(f"{stack.url}/#start?batch={example}")
    expect(page.locator(".batches [aria-current=true]")).to_contain_text("〔示例〕demo")
    expect(page.locator("p.warning")).to_contain_text("永远不会编号")


def test_a_version_without_periods_takes_none_away_unless_the_admin_means_it(stack, page):
    starter, lines = active(stack), [f"{stem * 2}第{n}号,{stem}" for stem in "甲乙" for n in "123"]
    send_dated(stack, "20160301")
    [before] = records(stack)
    visit(page, "训练")
    page.get_by_label("不沿用当前方案").check()
    choose_file(page, "往年.csv", "\n".join(["题名,类别", *lines]))
    click(page, "启用此版本")
    expect(page.locator("dialog")).to_contain_text("不给出保管期限")
    assert active(stack) == starter
    agree(page)

    click(page, "重新分类")
    expect(page.locator("dialog")).to_contain_text(re.compile(f"1 条会提前到期.*{PARTY}.*→ 未定"))
    agree(page)
    page.get_by_text("1 条保留原期限，等待复核").click()
    expect(page.locator("h1")).to_have_text(PARTY)
    assert records(stack)[0]["retention"]["period"] == before["retention"]["period"]

    visit(page, "训练")
    click(page, "重新分类")
    page.get_by_label("我已核对").check()
    agree(page)
    expect(page.locator("main")).to_contain_text("1 条经确认提前到期")
    assert records(stack)[0]["retention"] is None
    assert stack.client.call("GET", "/v1/records?status=without_period")["total"] == 1
    visit(page, "日志")
    expect(page.locator("tr", has_text="重新分类，版本").first).to_contain_text("提前到期 1 条")
    assert page.get_by_role("button", name="撤销").count() == 0


def test_a_rollback_names_its_version_and_a_lost_answer_goes_no_further(stack, page):
    versions = []
    for title in SERIES[:2]:
        send(stack, [title])
        accept_all(stack)
        versions.append(retrain_and_activate(stack))
    visit(page, "训练")
    rollback = Stalled(page, "snapshots/rollback.*")
    click(page, "回退到上一版本")
    expect(page.locator("dialog h2")).to_have_text(f"回退到 {versions[0][:8]}？")
    agree(page)
    rollback.lose_answer()
    expect(page.locator("h2 code")).to_have_text(versions[0][:8])
    assert active(stack) == versions[0]

    click(page, "回退到上一版本")
    stack.client.call("POST", f"/v1/snapshots/{versions[1]}/activate")
    agree(page)
    expect(page.locator("h2 code")).to_have_text(versions[1][:8])
    expect(page.locator("#notices")).to_contain_text("现在不能这样做")
    assert active(stack) == versions[1]


def test_a_version_that_holds_deleted_text_is_replaced_and_deleted_as_it_advises(stack, page):
    batch = send_dated(stack, "20160301")
    accept_all(stack)
    holder = retrain_and_activate(stack)
    stack.client.call("DELETE", f"/v1/batches/{batch}")
    visit(page, "训练")
    expect(page.locator("p.warning")).to_contain_text(re.compile("1 条已删除记录.*重新训练"))
    click(page, "重新训练")
    click(page, "启用此版本")
    page.get_by_role("heading", name="使用中的版本").wait_for()
    expect(page.locator("p.warning")).to_have_count(0)
    page.locator(".batches a", has_text=holder[:8]).get_by_text("含已删除的文字").click()
    click(page, "删除此版本")
    expect(page.locator("dialog")).to_contain_text("不能再回退到它")
    agree(page)
    expect(page.locator("#notices")).to_contain_text("版本已删除")
    assert holder not in str(stack.client.call("GET", "/v1/snapshots"))


def test_a_numbered_member_of_a_zip_file_is_deleted_with_fair_warning(stack, page):
    members = {f"{title}.txt": f"关于{title}的通知\n2016年3月1日" for title in ("防汛", "防火")}
    stack.client.wait(stack.client.submit_files([("来文.zip", zipped(members))]))
    accept_all(stack)
    stack.client.call("POST", "/v1/jobs/number?wait=60", {"fonds": "7"})
    page.goto(f"{stack.url}/#review?status=numbered&q=防汛")
    click(page, "删除")
    expect(page.locator("dialog")).to_contain_text(
        re.compile("防汛.*已有档号.*从保存的 ZIP 中删去")
    )
    agree(page)
    expect(page.locator("#notices")).to_contain_text("记录已删除")
    assert [one["fields"]["title"] for one in records(stack)] == ["关于防火的通知"]


def test_deleting_asks_again_if_another_record_would_lose_its_file(stack, page):
    def send_with_a_damaged_one(title):
        members = zipped({"a.txt": f"关于{title}的通知", "坏.txt": "damaged"}, method=0)
        upload = "来文.zip", members.replace(b"damaged", b"DAMAGED")
        stack.client.wait(stack.client.submit_files([upload]))
        return next(one["id"] for one in records(stack) if title in (one["fields"]["title"] or ""))

    send_with_a_damaged_one("防汛")
    page.goto(f"{stack.url}/#review?status=all&q=防汛")
    click(page, "删除")
    agree(page)
    expect(page.locator("dialog")).to_contain_text(re.compile("失去原件.*坏.txt"))
    assert len(records(stack)) == 2
    agree(page)
    expect(page.locator("#notices")).to_contain_text("记录已删除")

    second = send_with_a_damaged_one("防火")
    assert "add --shared" in stack.run("delete", second, "--yes").stderr
    assert stack.run("delete", second, "--yes", "--shared").returncode == 0
    assert [one["state"] for one in records(stack)] == ["failed", "failed"]


def test_deleting_from_a_damaged_stack_says_to_mend_it_first(stack, page):
    pages = pdf([notice(1, "关于防汛的通知"), notice(2, "关于防火的通知")])
    stack.client.wait(stack.client.submit_files([("一叠.pdf", pages)], split=True))
    with closing(sqlite3.connect(stack.data / "register.sqlite", timeout=60)) as register, register:
        register.execute(
            "UPDATE file_contents SET content = ? WHERE content = ?", [pages[::-1], pages]
        )
    page.goto(f"{stack.url}/#review?status=all&q=防汛")
    click(page, "删除")
    agree(page)
    expect(page.locator("dialog")).to_contain_text(re.compile("损坏或丢失.*防火"))


def test_a_held_record_says_so_and_the_command_deletes_its_neighbour_in_a_stack(stack, page):
    pages = pdf([notice(1, "关于防汛的通知"), notice(2, "关于防火的通知")])
    stack.client.wait(stack.client.submit_files([("一叠.pdf", pages)], split=True))
    held, other = sorted(one["id"] for one in records(stack))
    hold = stack.client.call("POST", "/v1/holds", {"records": [held], "reason": "涉诉"})
    assert "Its pages are blanked" in stack.run("delete", other, "--yes").stdout
    page.goto(f"{stack.url}/#review?status=all")
    expect(page.locator("p.warning")).to_contain_text("已冻结")
    stack.client.call("POST", f"/v1/holds/{hold['id']}/lift", {})


def test_training_goes_on_once_its_columns_are_named_and_leaves_a_record_no_category(stack, page):
    send_dated(stack, "20160301")
    lines = [f"{stem * 2}第{n}号,{stem},永久" for stem in "甲乙" for n in "123"]
    visit(page, "训练")
    page.get_by_label("不沿用当前方案").check()
    choose_file(page, "往年.csv", "\n".join(["办理事项,类别,保管期限", *lines]))
    click(page, "指定列")
    page.locator("dialog [name=title]").select_option("=办理事项")
    agree(page)
    click(page, "启用此版本")
    page.get_by_role("heading", name="使用中的版本").wait_for()

    page.goto(f"{stack.url}/#review?status=uncategorised")
    expect(page.locator("h1")).to_have_text(PARTY)
    press(page, "1", "q", "Enter")
    expect(page.locator(".entry:visible")).to_have_count(0)
    assert records(stack)[0]["category"]["name"] in "甲乙"


def test_both_logs_go_past_their_first_page_and_a_name_keeps_its_revoked_rows(stack, page):
    send(stack, [f"{PARTY}{number}" for number in range(51)])
    accept_all(stack)
    for _ in range(26):
        stack.client.call("POST", "/v1/tokens", {"name": "小李", "role": "reviewer"})
        stack.client.call("DELETE", "/v1/tokens/小李")
    stack.client.call("POST", "/v1/tokens", {"name": "小李", "role": "admin"})
    visit(page, "人员")
    revoked = page.locator("tr", has_text=re.compile("小李.*已停用"))
    expect(revoked).to_have_count(26)
    click(page, "停用")
    agree(page)
    expect(revoked).to_have_count(27)

    visit(page, "日志")
    for name, card in (("decisions", 0), ("events", 1)):
        stored = stack.client.call("GET", f"/v1/{name}?limit=100")[name]
        log = page.locator("main .card").nth(card)
        expect(log.locator("tbody tr")).to_have_count(50)
        log.get_by_text("显示更多").click()
        expect(log.locator("tbody tr")).to_have_count(len(stored))
    expect(log.locator("tbody tr").first).to_contain_text("admin停用 小李 的令牌，管理员")


@pytest.mark.parametrize("has_clipboard", [True, False], ids=["https", "plain http"])
def test_a_double_click_issues_one_token_which_a_button_copies(stack, page, has_clipboard):
    if not has_clipboard:
        page.evaluate("delete Navigator.prototype.clipboard")
    visit(page, "人员")
    name, issuing = f"买买提·艾力{has_clipboard:d}", []
    page.on("request", lambda sent: sent.method == "POST" and issuing.append(sent.url))
    page.get_by_label("姓名").fill(f" {name} ")
    slow = Stalled(page, "tokens")
    page.get_by_role("button", name="发放").dblclick()
    slow.deliver()
    token = page.locator(".secret").input_value()
    click(page, "复制")
    expect(page.locator("dialog")).to_contain_text("已复制")
    click(page, "关闭")
    expect(page.locator("tr", has_text=name)).to_have_count(1)
    page.get_by_label("姓名").press("ControlOrMeta+v")
    expect(page.get_by_label("姓名")).to_have_value(token)
    assert len(issuing) == 1 and page.locator(".notice").count() == 0
    stack.client.call("DELETE", f"/v1/tokens/{name}")


def test_another_spelling_of_a_name_is_refused_in_a_notice_that_stays_on_its_screen(page):
    visit(page, "人员")
    page.get_by_label("姓名").fill("Ａｄｍｉｎ")
    press(page, "Enter")
    expect(page.locator(".notice")).to_contain_text("看起来是同一个人")
    visit(page, "日志")
    expect(page.locator(".notice")).to_have_count(0)


def test_someone_whose_token_is_revoked_is_told_so_then_and_at_the_next_try(stack, browser):
    token = stack.client.call("POST", "/v1/tokens", {"name": "老周", "role": "reviewer"})["token"]
    with closing(signed_in(browser, stack.url, token)) as page:
        refusal = page.locator(".sign-in [role=alert]")
        stack.client.call("DELETE", "/v1/tokens/老周")
        expect(refusal).to_contain_text("已被管理员停用")
        for typed, told in (("gd_other", "令牌无效"), (token, "已被管理员停用")):
            page.get_by_label("访问令牌").fill(typed)
            press(page, "Enter")
            expect(refusal).to_contain_text(told)


def test_every_tab_is_in_sight_at_any_width_in_both_languages(page):
    for language in ("中文", "English"):
        if language == "English":
            click(page, language)
        expect(page.locator("nav")).to_contain_text("People" if language == "English" else "人员")
        for width in (320, 390, 700, 920):
            page.set_viewport_size({"width": width, "height": 700})
            for tab in page.locator("nav a").all():
                expect(tab).to_be_in_viewport(ratio=0.99)


def test_the_log_shows_an_older_registers_acts_and_those_it_does_not_know(page):
    acts = {
        "number": {"pattern": "{fonds}-{item}", "fonds": "0194"},
        "reclassify": {"batch": None, "snapshot": "0123456789"},
        "toString": {"records": 7},
    }
    events = [{"id": 1, "by": "老张", "at": 0, "action": act, "details": acts[act]} for act in acts]
    page.route("**/v1/events?*", lambda route: route.fulfill(json={"events": events}))
    visit(page, "日志")
    expect(page.locator("tr", has_text="老张")).to_contain_text(
        ["编号 0194-{item}—", "重新分类，版本 01234567—", 'toString，{"records":7}7']
    )

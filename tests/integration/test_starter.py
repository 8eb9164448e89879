import csv
from pathlib import Path

import pytest

from guidang_shared.documents import Document
from guidang_shared.scheme.check import silenced_terms
from guidang_shared.scheme.files import starter_scheme
from guidang_trainer.build import starter_snapshot
from guidang_trainer.pipeline import run

ROOT = Path(__file__).parents[2]


def read(path):
    return list(csv.DictReader((ROOT / path).read_text("utf-8").splitlines()))


RECORDS = read("benchmarks/starter_records.csv")
TRAPS = read("benchmarks/starter_traps.csv")


def test_the_starter_says_what_it_is_and_has_no_dead_terms():
    assert "model-labelled" in starter_scheme().note
    assert silenced_terms(starter_scheme()) == []


def test_its_examples_hold_none_of_the_titles_that_it_is_shown_on():
    shown = {row["title"] for row in RECORDS + TRAPS}
    shown |= {row["题名"] for row in read("examples/catalogue.csv")}
    assert not shown & {example.title for example in starter_scheme().examples}


def test_it_meets_its_targets_on_unseen_records():
    documents = [
        Document(title=row["title"], doc_number=row["doc_number"], author=row["author"])
        for row in RECORDS
    ]
    pairs = list(zip(RECORDS, run(documents, starter_snapshot()), strict=True))
    assert sum(row["category"] == found.category.name for row, found in pairs) >= 0.9 * len(pairs)
    accepted = [(row, found) for row, found in pairs if not found.review]
    assert len(accepted) >= len(pairs) / 2
    assert {found.retention.period for row, found in accepted if row["retention"] == "Y"} == {"Y"}


def test_permanent_records_that_look_routine_never_get_less_without_a_mark():
    records = run([Document(title=row["title"]) for row in TRAPS], starter_snapshot())
    lost = [record for record in records if record.retention.period != "Y" and not record.review]
    assert lost == []


ACCOUNTING = {
    "Y": "2019年度财务报告 2019年1~12月会计报表 2019年四季度暨全年财务报告 年度利润表（12月） "
    "2019年1月-2019年12月财务报表 2019年12月31日资产负债表 会计档案保管清册 会计档案销毁清册",
    "D30": "5月记账凭证 5月运费发票 5月报销单 5月出库单 5月退料单 5月银行回单 5月工资表 "
    "2019年总账 材料明细账 现金日记账 2019年备查簿",
    "D10": "2019年5月财务报表 2019年第三季度财务报告 2019年半年度会计报表 银行对账单 "
    "银行存款余额调节表 2019年纳税申报表",
}


@pytest.mark.parametrize("period", ACCOUNTING)
def test_accounting_records_get_the_national_periods(period):
    titles = ACCOUNTING[period].split()
    records = run([Document(title=title) for title in titles], starter_snapshot())
    found = [(record.retention.period, record.review) for record in records]
    assert dict(zip(titles, found, strict=True)) == dict.fromkeys(titles, (period, []))


@pytest.mark.parametrize(
    ("title", "event"),
    [
        ("固定资产卡片", "固定资产报废清理"),
        ("仓库租赁合同", "合同终止"),
        ("流动资金借款合同", "债务清偿"),
        ("银行保函", "保证或保险责任终止"),
        ("压力容器定期检验报告", "设备报废"),
        ("员工保密协议", "人员离职"),
    ],
)
def test_a_period_that_runs_from_an_event_gives_no_due_date(title, event):
    (record,) = run([Document(title=title, date="19900105")], starter_snapshot())
    assert (record.retention.event, record.retention.due) == (event, None)


@pytest.mark.parametrize(
    "title",
    [
        "红烧肉的家常做法",
        "新款手机销售火爆，门店排起长队",
        "关于做好高考招生工作的通知",
        "关于有关事项的通知",
        "啊哦呃咦呜吁",
        "lorem ipsum",
    ],
)
def test_text_outside_its_scope_is_marked(title):
    (record,) = run([Document(title=title)], starter_snapshot())
    assert "category" in [doubt.on for doubt in record.review]

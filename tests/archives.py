"""Invented, seeded sets of classified titles."""

import random

from guidang_shared.documents import Document
from guidang_shared.scheme.parts import Category, Scheme
from guidang_shared.snapshot import Contents, Snapshot

_SUBJECTS = {
    "党群": "党委 支部 党员 党费 工会 团委 纪检 宣传 统战 换届 劳模 廉政",
    "行政": "人事 招聘 保卫 档案 食堂 宿舍 考勤 印章 接待 培训 职称 车辆",
    "经营": "销售 采购 财务 预算 合同 客户 库存 价格 统计 税款 利润 市场",
    "生产": "设备 工艺 质量 检修 锅炉 车间 计量 能耗 调度 配方 环保 事故",
}
SUBJECTS = {category: words.split() for category, words in _SUBJECTS.items()}
PERIODS = {"决定": "永久", "报告": "30年", "通知": "10年"}
_FILLERS = "加强 做好 开展 落实 调整 完善 规范 推进 年度 季度 专项 重点 近期 全厂 有关 若干"


def titles(count, seed=0, periods=False):
    """The words give the category, and the ending gives the period."""
    chance = random.Random(seed)
    documents = []
    for number in range(count):
        category = list(SUBJECTS)[number % len(SUBJECTS)]
        words = chance.sample(SUBJECTS[category], 3) + chance.sample(_FILLERS.split(), 3)
        chance.shuffle(words)
        ending = chance.choice(list(PERIODS))
        title, retention = f"关于{''.join(words)}的{ending}", PERIODS[ending] if periods else None
        documents.append(
            Document(f"{seed}-{number}", title, category=category, retention=retention)
        )
    return documents


def plain_snapshot(name="first", categories=None, examples=()):
    """One with no model, for tests of the register."""
    scheme = Scheme(name=name, categories=tuple(categories or map(Category, SUBJECTS)))
    return Snapshot(Contents(scheme, "archive-knn", 0.98, list(examples), None))


def bare(documents):
    """Without the labels, which would count as declared values."""
    return [Document(title=one.title, author=one.author, text=one.text) for one in documents]


def codes(record):
    return [doubt.code for doubt in record.review]

"""Invented documents and snapshots."""

import functools
import io
import random
import subprocess

import msgspec
from PIL import Image, ImageDraw, ImageFont

from guidang_shared.scheme.files import starter_scheme
from guidang_shared.scheme.parts import Scheme
from guidang_shared.snapshot import Snapshot
from guidang_trainer.build import build_snapshot

PAGE = """岚溪卷烟厂文件
岚烟安〔2015〕12号
关于开展安全生产大检查的通知
各车间、科室：
定于五月开展安全生产大检查，请做好自查。
岚溪卷烟厂
2015年4月22日
"""


def invented_titles(count: int, chance: random.Random, first_id: int = 0) -> list[dict]:
    subjects = [term.text for term in starter_scheme().terms]
    return [
        {
            "id": f"row-{number}",
            "title": f"关于{chance.choice(subjects)}和{chance.choice(subjects)}的通知",
            "date": f"{chance.randint(1980, 2025)}0305",
        }
        for number in range(first_id, first_id + count)
    ]


def rotated_snapshot(scheme: Scheme, by: int) -> Snapshot:
    """Each term moves to another category, so that an answer shows which snapshot gave it."""
    names = scheme.category_names
    moved = dict(zip(names, names[by:] + names[:by], strict=True))
    terms = tuple(
        msgspec.structs.replace(term, category=moved[term.category]) for term in scheme.terms
    )
    return build_snapshot(msgspec.structs.replace(scheme, terms=terms), [], "archive-knn").snapshot


@functools.cache
def scanned_page() -> bytes:
    match = ["fc-match", "--format=%{file}", ":lang=zh-cn"]
    font = ImageFont.truetype(subprocess.check_output(match, text=True), 30)
    image = Image.new("L", (800, 520), "white")
    ImageDraw.Draw(image).multiline_text((60, 40), PAGE, font=font, spacing=28)
    content = io.BytesIO()
    image.save(content, "PNG")
    return content.getvalue()

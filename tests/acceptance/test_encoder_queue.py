"""The encoder's own queue, in a served stack with a tiny model."""

import json
import signal
from contextlib import closing

import msgspec
import pytest

pytest.importorskip("safetensors", reason="the semantic extra is not installed")

from guidang_shared.documents import Document
from guidang_trainer import pipeline
from guidang_trainer.build import build_snapshot
from harness.servers import eventually
from harness.stacks import ServedStack
from tests.tiny_bert import write_model

EXAMPLES = [
    Document(title="职工体检安排", category="行政", retention="D10"),
    Document(title="干部任免决定", category="行政", retention="Y"),
    Document(title="设备大修计划", category="生产", retention="D10"),
    Document(title="重大事故调查", category="生产", retention="Y"),
]
NEW = [
    {"title": "关于职工任免的通知"},
    {"text": "设备事故，已经查明。"},
    {"html": "<h1>大修安排</h1>"},
]


def answers(records):
    return [(record["category"], record["retention"], record["review"]) for record in records]


def test_doubtful_records_get_a_second_opinion_if_they_can_and_finish_anyway(tmp_path):
    model = write_model(tmp_path / "model")
    snapshot = build_snapshot(None, EXAMPLES, encoder=model).snapshot
    documents = [Document(**one) for one in NEW]
    first, final = (
        answers(json.loads(msgspec.json.encode(classify(documents, snapshot))))
        for classify in (pipeline.first_pass, pipeline.run)
    )
    assert {category["decided_by"] for category, _, _ in final} == {"encoder"}

    copy = tmp_path / "copy"
    with closing(ServedStack(tmp_path / "stack", encoder_path=copy)) as stack:

        def served():
            batch = stack.client.submit_batch(NEW)
            stack.client.wait(batch)
            return answers(stack.client.results(batch))

        stack.client.publish(snapshot.to_bytes())
        eventually(lambda: stack.workers("encoder"))
        assert served() == first
        model.rename(copy)
        for blow in (signal.SIGKILL, signal.SIGSTOP):
            eventually(lambda: served() == final)
            encoder = stack.child("encoder")
            batch = stack.client.submit_batch(NEW * 2_000)
            eventually(lambda batch=batch: stack.client.task(batch)["done"])
            encoder.send_signal(blow)
            assert stack.client.wait(batch)["done"] == 6_000
            for row, answer in enumerate(answers(stack.client.results(batch))):
                assert answer in (first[row % 3], final[row % 3])

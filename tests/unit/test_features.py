import json
import math
from collections import Counter

import jieba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidang_segmenter.features import count_features, cut, pair_keys, word_keys
from guidang_segmenter.keywords import top_words
from guidang_segmenter.vectors import vectorise
from guidang_shared.documents import Document
from guidang_shared.learned.content import Content
from guidang_shared.records import Fields
from guidang_shared.scheme.files import starter_scheme
from guidang_trainer.build import build_snapshot

TEXTS = st.text(
    st.sampled_from("安全生产工作的通知İAb1 \r\n\t，𠮷") | st.characters(codec="utf-8"), max_size=30
)


def counted(texts, characters=True, space=0):
    counts = count_features(texts, np.full(len(texts), space), characters)
    found = [{} for _ in texts]
    for feature, text, times in zip(counts.features, counts.texts, counts.times, strict=True):
        found[text][int(counts.keys[feature])] = times
    return found


def share_cut_as_by_jieba(titles):
    return np.mean([cut(title) == jieba.lcut(title) for title in titles])


def test_words_are_cut_as_by_jieba():
    assert share_cut_as_by_jieba([one.title for one in starter_scheme().examples]) >= 0.95


def test_real_titles_are_cut_as_by_jieba(reference_data):
    lines = (reference_data / "catalogue.jsonl").read_bytes().splitlines()[::15]
    assert share_cut_as_by_jieba([json.loads(line)["title"] for line in lines]) >= 0.95


def test_keys_never_change_within_a_segmenter_version():
    assert word_keys(["档案", "iso"]).tolist() == [1085464697298, 850516971052]
    assert pair_keys(["档案"]).tolist() == [2490499899962]


@given(TEXTS)
def test_word_counts_equal_a_plain_count(text):
    words = Counter(word for word in cut(text.lower()) if word[0] > " ")
    expected = dict(zip(word_keys(list(words)).tolist(), words.values(), strict=True))
    assert counted([text], characters=False) == [expected]


@given(st.lists(TEXTS, max_size=5))
def test_a_text_is_counted_alike_in_any_company(texts):
    assert counted(texts) == [counted([text])[0] for text in texts]


def test_characters_and_pairs_are_counted_but_not_across_spaces():
    [found] = counted(["安全 安全"])
    assert list(found.values()) == [2, 2, 2, 2]
    assert found[int(pair_keys(["安全"])[0])] == 2


def test_a_word_in_the_author_is_not_the_word_in_the_title():
    assert not counted(["财务"], space=0)[0].keys() & counted(["财务"], space=1)[0].keys()


def vocabulary_of(documents, method):
    return build_snapshot(None, documents, method).snapshot.model.vocabulary


def test_the_archive_papers_weights_follow_equation_1():
    texts = ["锅炉，检修", "锅炉，报废", "党费", "工会"]
    vocabulary = vocabulary_of([Document(title=t, category=t) for t in texts], "archive-knn")
    vector = vectorise([Content(Fields("检修 检修 锅炉"))], vocabulary, "archive-knn")
    found = dict(zip([vocabulary.words[c] for c in vector.columns], vector.values, strict=True))
    expected = 2 * math.log10(4 / 1 + 0.01) / math.log10(4 / 2 + 0.01)
    assert found["检修"] / found["锅炉"] == pytest.approx(expected)
    assert vector.squares() == pytest.approx([1])


def test_unknown_words_shorten_a_vector_and_an_unknown_author_does_not():
    vocabulary = vocabulary_of([Document(title="锅炉检修", category="生产")], "blend")
    fields = Fields("锅炉检修"), Fields("锅炉检修", author="魑魅"), Fields("锅炉魑魅魍魉")
    known, new_author, strange = vectorise(
        list(map(Content, fields)), vocabulary, "blend"
    ).squares()
    assert known == pytest.approx(1) and new_author == pytest.approx(1) and strange < 0.4


def test_keywords_use_jiebas_idf_until_bodies_are_trained_on():
    body = "我们的锅炉，我们的工作，锅炉。"
    assert top_words(body, None)[0] == "锅炉"
    documents = [Document(text=f"锅炉，{word}", category=word) for word in ("检修", "报废", "安装")]
    assert top_words(body, vocabulary_of(documents, "archive-knn"))[-1] == "锅炉"


def test_at_most_twenty_keywords_are_taken():
    assert len(top_words("，".join(term.text for term in starter_scheme().terms), None)) == 20

from kugiri.posts.post import digest_of
from kugiri.posts.reading import Record
from kugiri.training.network import labels
from tests.support.words import post


def test_grades_stand_in_for_boundaries_only_where_a_post_has_none(monkeypatch):
    passages = [[0, 0, "g"], [2, 3, "f"], [4, 5, "f"], [6, 8, "w"]]
    ours = {digest_of(text): {"passages": passages} for text in ("猫。犬。鳥。魚。", "一。二。三。四。")}
    monkeypatch.setattr(labels, "_read", lambda name: ours if name == "passages.jsonl" else {})
    records = [Record(post("猫。犬。鳥。魚。")), Record(post("一。二。三。四。"), boundaries=[2]), Record(post("空。"))]
    found = [(list(each.boundaries), list(each.doubtful), len(each.passages)) for each in labels.labelled(records)]
    assert found == [([6], [4], 4), ([2], [], 4)]


def test_every_passage_that_we_keep_is_well_formed():
    for line in labels._read("passages.jsonl").values():
        offsets, grades, subjects = zip(*line["passages"], strict=True)
        assert offsets[0] == 0 and list(offsets) == sorted(set(offsets))
        assert set(grades) <= set(range(10)) and set(subjects) <= set(labels.SUBJECTS)

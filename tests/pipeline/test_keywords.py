import pytest

from kugiri import Segmenter


def keywords(text):
    return Segmenter(segments=1).segment(text).segments[0].keywords


@pytest.mark.parametrize(
    ("text", "keyword"),
    [
        ("再生可能エネルギーの話を聞いた。再生可能エネルギーは増えている。", "再生可能エネルギー"),
        ("夏目漱石さんの小説を読んだ。夏目漱石は面白い。", "夏目漱石"),
        ("マリリン・モンローの映画を観た。", "マリリン・モンロー"),
        ("Galaxy S23を買った。Galaxy S23は軽い。", "Galaxy S23"),
        ("ｱﾎﾞｶﾄﾞを切った。ｱﾎﾞｶﾄﾞは柔らかい。", "ｱﾎﾞｶﾄﾞ"),
        ("たまねぎを刻んだ。たまねぎは目にしみる。", "たまねぎ"),
        ("『猫の惑星へ』を観た。『猫の惑星へ』は長かった。", "猫の惑星へ"),
        ("夏目は書いた。夏目は悩んだ。夏目は夏目漱石という。", "夏目漱石"),
        ("ポムポリスターを買った。ポムポリスターは軽い。", "ポムポリスター"),
        ("セカンド・スクリーンを試した。セカンド・スクリーンは便利だ。", "セカンド・スクリーン"),
        ("グランプリさんに載った。グランプリさんに感謝。", "グランプリ"),
        ("また柴犬www 柴犬が好きだ。", "柴犬"),
    ],
)
def test_compounds_and_names_come_whole_and_as_spelled(text, keyword):
    assert keywords(text)[0] == keyword


def test_filler_numbers_and_links_are_no_keywords():
    text = "今日は自分のことを書く。今回の感じだと3日目は登山。自分は登山の時が好き（笑） https://example.com/yama"
    assert keywords(text) == ["登山"]


def test_the_users_stop_words_give_way_to_the_next_best():
    text = "Galaxyを買った。Galaxyのカメラで柴犬を撮った。"
    assert keywords(text)[0] == "Galaxy"
    assert Segmenter(stop_words=["ＧＡＬＡＸＹ"]).segment(text).segments[0].keywords == keywords(text)[1:]


@pytest.mark.parametrize("text", ["作家の夏目さん死去。夏目さん死去の知らせ。", "山田さん来日、山田さん来日と騒ぐ。"])
def test_no_keyword_starts_with_what_belongs_to_the_word_before(text):
    assert keywords(text) and not any(each.startswith("さん") for each in keywords(text))


@pytest.mark.parametrize("text", ["18日㈭", "発売は5日㈬に決まった。㍿灯台の新製品だ。"])
def test_a_character_that_stands_for_several_words_gives_no_empty_keyword(text):
    assert all(keywords(text))


def test_a_quotation_inside_a_title_does_not_cut_it_in_two():
    text = "「なぜ「眠る」柴犬の秘密」を読んだ。"
    event = Segmenter(segments=1).segment({"text": text, "title": text})
    assert "柴犬" in event.segments[0].keywords[0] and "」" not in event.segments[0].keywords[0]


@pytest.mark.parametrize("name", ["ゆず", "109", "灯台守の猫が港町でいちばん長い昼寝をした日のことを誰も知らない"])
def test_a_listed_name_is_a_keyword_however_it_is_spelled(name):
    text = f"昨日は{name}を見た。やっぱり{name}が好きだ。{name}の話をした。"
    assert name in Segmenter(names=[name], segments=1).segment(text).segments[0].keywords


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("stop.csv", "Galaxy,,\r\n"),
        ("stop.csv", '"Galaxy"\n'),
        ("stop.CSV", "語,読み\nGalaxy,ギャラクシー\n"),
        ("stop.csv", "語;読み\r\n\r\nGalaxy;ギャラクシー\r\n"),
        ("stop.csv", "Galaxy\t機種, 名前\n猫\t\n"),
        ("stop.csv", "柴犬;Gate\nGalaxy\n"),
        ("stop.csv", "Galaxy,\n,柴犬\n"),
        ("stop.csv", ",,\n,Galaxy,柴犬\n"),
        ("stop.tsv", "Galaxy\n\t柴犬\n"),
        ("stop.txt", "Galaxy,,\r\n"),
        ("stop.txt", "猫、\nGalaxy、\u3000\n"),
        ("stop.txt", "Galaxy\t機種の名前\n"),
        ("stop.txt", '"猫\n\tGalaxy\n'),
        ("stop.txt", "柴犬, Inc.\nGalaxy\n"),
        ("stop.txt", "猫\n\ufeffGalaxy\n"),
        ("stop.txt", "Gal\u200baxy"),
    ],
)
def test_a_list_from_a_spreadsheet_or_from_joined_files_is_read_as_a_clean_one(name, saved, tmp_path):
    (path := tmp_path / name).write_bytes(saved.encode())
    text = "Galaxyを買った。Galaxyのカメラで柴犬を撮った。"
    assert Segmenter(stop_words=path).segment(text).segments[0].keywords == keywords(text)[1:]

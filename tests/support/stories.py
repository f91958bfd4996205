"""Short posts of several sources on a few stories, for search, subjects and watch."""

TYPHOON = [
    "台風十八号は今夜、九州に上陸する見込みだ。気象台は暴風と高潮への警戒を呼びかけている。",
    "台風十八号の接近で、九州の空港では欠航が相次いだ。暴風は明日の朝まで続くという。",
    "九州に上陸した台風十八号の暴風で、二万戸が停電した。気象台によると、高潮の被害も出ている。",
]
SHOGI = [
    "将棋の名人戦は第七局が指され、挑戦者の森八段が名人を破った。終盤の飛車打ちが決め手になった。",
    "名人戦を制した森八段が会見し、第七局の終盤を振り返った。将棋を始めたのは五歳のときだという。",
]
OTHERS = {
    "curry": "玉ねぎを飴色になるまで炒め、鶏肉とスパイスを加えてカレーを煮込んだ。ご飯が進む味になった。",
    "baseball": "先発投手が七回を無失点に抑え、四番打者の本塁打で逃げ切った。チームは三連勝だ。",
    "battery": "旅行に備えてモバイルバッテリーを買った。スマホを三回も充電できる容量がある。",
    "tax": "領収書を整理して、確定申告の書類を作った。医療費控除で税金が少し戻る。",
}


def story_posts():
    """The typhoon is told by three sources on the last two days, and the match by two, three weeks before."""
    typhoon = [(f"typhoon-{n}", text, f"paper-{n}", f"2026-09-2{min(n, 1)}") for n, text in enumerate(TYPHOON)]
    shogi = [(f"shogi-{n}", text, f"paper-{n}", f"2026-09-0{n + 1}") for n, text in enumerate(SHOGI)]
    others = [(name, text, "diary", "2026-09-10") for name, text in OTHERS.items()]
    return [dict(zip(("id", "text", "source", "published_at"), row, strict=True)) for row in shogi + others + typhoon]

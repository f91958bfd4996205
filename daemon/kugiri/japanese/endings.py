"""Patterns for what does and does not end a sentence in blog prose. Every look-ahead in them is bounded."""

STOPS = "。｡！？!?．."
MOOD_MARKS = r"\U0001f000-\U0001faff\u2600-\u27bf\u2b50\u203c\u2049"  # emoji, ♪, ☆
BLANK = r"[^\S\n]"


def _after(words: str) -> str:
    """Holds just after one of the words."""
    return "(?:" + "|".join(f"(?<={word})" for word in words.split()) + ")"


# A face is brackets that hold no word, or a masked （笑）. Its arms and sweat drops belong to it.
_ARM = r"[ヽ＼\\ｍmσΣ٩]"
_FACE = (
    _ARM + r"?[(（](?=[^()（）\n]{0,15}[^\w\s()（）.,:/%+\-．，：／％－]|[^()（）\n]{0,7}[_ωДд]|\w-\w[)）])"
    r"(?:[^()（）\n一-鿿ぁ-ゖァ-ヺ0-9０-９A-Za-z]|[A-Za-z0](?![A-Za-z0-9])){1,16}+[)）]"
    r"(?:[ノﾉ丿]シ|[ノ丿／/ｍmvbzZｚゞ۶و;；ｦ-ﾟ]{1,6}+(?![A-Za-zァ-ヺ]))?+"
)
_LAUGH = r"(?:[wｗ]++|orz)(?![A-Za-zＡ-ｚ0-9])"
MOOD = rf"(?:{_FACE}|[{MOOD_MARKS}]|{_LAUGH})"

_FINAL_KANA = "[たるすねよなぁうんいわ〜～ー]"
_FINAL_FORM = _after(f"{_FINAL_KANA} {_FINAL_KANA}{_ARM} [^たま]だ")
_POLITE_END = _after("[でま]す [でま]した ません")
_GOES_ON = (
    r"(?:[を、，,]|が(?![んっ])|に(?![ぎんゃおく])|の(?![んどぼぞせび])|[はもでとへ](?![ぁ-ゖ、])"
    r"|と[いはのもかし、]"
    r"|って|など|けど|けれど|から|なんて|です|でし|だと|みたい)"
)
# With no stop, a final form ends its sentence at a mood mark or a space, unless what follows takes it up again.
UNSTOPPED_END = rf"(?:{_FINAL_FORM}{MOOD}{{1,40}}+|{_POLITE_END}[ \u3000](?=[ぁ-ヺ一-鿿]))(?!{_GOES_ON})"

_NAMES_WITH_STOPS = "モーニング娘 モー娘 カントリー娘 ココナッツ娘 ほっしゃん 君の名は ゲスの極み乙女"
_ABBREVIATIONS = r"[A-Z] [MD]r Ms Mrs St Jr vs [Nn]o [Vv]ol [Vv]er Inc Ltd Co e\.g i\.e [ap]\.m"
_PARTICLE = r"[を、]|の(?:よう|こと|ほう|ため)|への|[がはにのへ](?![ぁ-ゖ、，,])"
_QUOTATIVE = r"って(?!いうか|ゆ|こと|わけ)|と(?:[^ぁ-ゖ、]|い[うっ](?!こと|わけ|訳)|の|は(?!いえ|言))"
# After ！ or ？ these too take the sentence up again. Each is spelled out far enough that no sentence starts so.
_LEANING = (
    r"みたい[なにだで]|っぽ[いくか]|的な|らし[いきく][^ぁ-ゖ]|など[とのをがで、]|なんて[思言考聞]|くらい|ぐらい|ばかり|なの[でにか]"
    r"|だった(?!ら)|でした|です[。がけ]|かも[し。]|かと思|とか[言思聞の]|の(?:はず|つもり|まま|ところ|せい|おかげ|ひと|ほか)"
)
FALSE_STOP = "|".join(
    [
        rf"{_after(_NAMES_WITH_STOPS)}。(?=[ぁ-ゖ0-9０-９'’、]|[^\n]{{0,8}}[のがをは])",
        rf"。(?={_PARTICLE}|と(?![ぁ-ゖ、，,])|とい[うっ](?!こと|わけ|訳|ても)|って[言思聞])",
        rf"[!?！？]++(?:{BLANK}?(?:{_QUOTATIVE})|{_PARTICLE}|{_LEANING})",
        rf"{_after('Yahoo Ｙａｈｏｏ')}[!！]",
        r"[!?](?=[a-z=])",
        r"(?<=[0-9０-９A-Za-zＡ-Ｚａ-ｚ])．(?=[0-9０-９A-Za-zＡ-Ｚａ-ｚ])",
        _after(" ".join(r"\b" + word for word in _ABBREVIATIONS.split())) + r"\.",
        r"\.{2,}+(?! [A-Z])",
        r"(?<![ぁ-ゖ])\.(?![\s\"'’”)]|$)",
        r"\.(?= [a-z0-9])",
    ]
)

_CONTINUING = _after(
    "[、，,をがにはでともへやてしばのず] けど けれど から たら なら ながら より たり だり という "
    "[一-鿿ァ-ヺー]な [しなごたろまさ早速多高安長強良]く"
)
_COMPLETE = _after(
    r"にちは ばんは それでは ではでは \nでは とは ついて はじめに わりに 最後に お大事に 楽しみに ますように "
    "こと もの ひと どうも はなし なし らし むかし [たるい]の [^ん]なの よろしく "
    "かも なくては なければ ないと そば ことば"
)
_CANNOT_START = (
    r"[をん、。っゃゅょー]|[にがでのへとも](?![ぁ-ゖ、，,\s])|と[い言思](?!うこと|うわけ|う訳)|でした|です[。！]"
)
_STARTS_ANEW = r"[■□◆◇●○◎▼▽▲△★☆・※【#＃*＊\-=＝―─━①-⑳>＞]|[0-9０-９]{1,2}[.．)）]|さて|ところで|そういえば"
MID_SENTENCE_BREAK = (
    rf"(?:{_CONTINUING}(?!{_COMPLETE})|(?=\s{{1,8}}+(?:{_CANNOT_START})))"
    rf"{BLANK}*+(?:\n{BLANK}*+){{1,3}}+(?!\s|{_STARTS_ANEW})"
    rf"|(?<=[a-z,]){BLANK}*+\n(?=[a-z]+ )"
)

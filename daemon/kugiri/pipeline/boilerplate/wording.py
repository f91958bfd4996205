"""What a line's own wording says of it. Lines come cleaned and stripped, with URLs masked."""

import re

from kugiri.japanese.cleaning import MASK
from kugiri.japanese.endings import MOOD_MARKS
from kugiri.posts.notices import NOTICE as _PAGE_NOTICE

LONGEST_FURNITURE = 160  # a longer line is prose, whatever it says


class Look:
    """Plain numbers, since an enumeration's members are slow to reach."""

    PROSE = 0
    PLAIN = 1  # short, and with no full stop: a heading, a caption, or a casual writer's sentence
    ITEM = 2  # of a list
    LINK = 3  # an item that reads like a link, or a bare URL
    LIST_HEADING = 4  # announces links
    SUBJECT_HEADING = 5  # announces links on a subject, or else the writer's own digest: 今週のIT関連ニュース
    FURNITURE = 6
    SIGN_OFF = 7  # a byline or the heading of a profile: near the end of a post, nothing after it is the post


_SUBJECT = r"[^。]{0,30}"
_READING = "(?:記事|ニュース|エントリー?|投稿|コラム|特集|バックナンバー)"
_LIST_HEADING = re.compile(
    rf"""(?:
        (?P<subject>{_SUBJECT}?)(?:
            (?:関連|関係)(?:する|した|の)?(?:{_READING}|リンク|サイト|ページ|URL|情報
                |タグ|キーワード|ブログ|blog|動画|画像|写真|商品)
            | (?:おすすめ|オススメ|お[勧薦]め|人気|注目|最新|新着|過去|最近
                |その他|他|ほか|読まれている|似た|前後)の?{_READING}
            | {_READING}(?:をもっと(?:[見み]る|読む)|一覧|ランキング))
        | [^。はがも]{{0,30}}{_READING}を(?:[見み]る|読む)
        | (?:あわせて|合わせて|併せて)(?:読みたい|どうぞ|お読みください|チェック){_SUBJECT}
        | (?:こちら|この){_SUBJECT}も(?:おすすめ|オススメ|どうぞ|読まれています|読んでいます|チェック|人気)(?:です)?
        | この{_READING}を読んだ[人方]{_SUBJECT} | あなた[にへ]の?(?:おすすめ|オススメ){_SUBJECT}
        | 関連 | リンク集? | (?:外部|参考|参照)(?:リンク|サイト|URL|記事|文献|資料|ページ)
        | (?:アクセス|人気)ランキング | バックナンバー
        | related(?:\ (?:posts?|articles?|links?|entries))? | see\ also | references
    )(?:一覧|はこちら(?:から)?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_ROLE = (
    "(?:記事|情報|写真|画像|取材)?(?:執筆者?|提供元?|協力)|取材|構成|編集部?|制作編集|文責?|撮影|写真|イラスト|監修|翻訳|著者|筆者|ライター|"
    "出典元?|引用元|転載元|配信元|販売元|発売元|投稿者|text|photo|words|edit|source|via"
)
_SERVICE = "メルマガ|メールマガジン|ニュースレター|LINE|Twitter|ツイッター|Facebook|Instagram|インスタ|YouTube|SNS|RSS"
_FURNITURE = re.compile(
    rf"""(?:{_ROLE})(?:\ ?[・&＆]\ ?(?:{_ROLE}))*\ ?(?:[:：／=＝]|\ by\ )[^。]{{1,70}}$
    | (?:タグ|カテゴリー?|tags?|categor(?:y|ies)|投稿日時?|更新日時?|関連(?:記事|リンク)|[前次]の記事)\ ?[:：][^。]*$
    | posted\ (?:by|at|on)\b | (?:©|copyright\b|\(c\)|（c）)[^。]*$
    | (?:PR|広告|AD|スポンサー(?:ド)?リンク|sponsored(?:\ links?)?|advertisement
        |ツイート|tweet|シェア(?:する)?|クチコミを見る|(?:コメント|トラックバック)\ ?[(（]\d+.*
        |コメントを(?:書く|する|残す)|続きを読む|もっと[見み]る|read\ more|table\ of\ contents
        |[前次]の(?:記事|ページ)へ?|(?:にほんブログ村|人気ブログランキング)[^。]{{0,20}}
        |(?=[^へ戻詳]*+.)  # spares most lines the rest
            (?:[^。]{{0,20}}(?:(?:トップ|TOP)ページ|TOP)へ|[^。]{{0,30}}で詳細を見る
            |[^。]{{0,12}}(?:トップ|TOP|一覧|ページ|目次)[にへ]戻る))\W*$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BRACKETED = re.compile(  # a copyright, a credit, or a link to another story
    rf"""\([cC]\) | （[cC]） | [(（](?:(?:{_ROLE})[・&＆])*(?:{_ROLE})[\ \u3000][^。]{{1,20}}[)）]$
    | [【［\[](?:関連(?:{_READING}|リンク)?|[あ合併]わせて読みたい
        |写真|(?:写真|画像|動画)(?:を見る|はこちら))[】］\]].{{5}}
    """,
    re.VERBOSE,
)
_SIGN_OFF = re.compile(
    r"""(?:記事|取材[・&＆]|構成[・&＆])?(?:文|執筆者?|筆者|ライター|text)\ ?[:：／=＝].{1,40}
    | [^。]{0,25}(?:プロフィール|profile) | (?:著者|筆者|執筆者|ライター)(?:紹介|情報|略歴|について)
    | この記事を書いた人
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PROFILE_LABEL = re.compile(r"[^。、]{0,25}プロフィール[:：】］]")
_CAREER = re.compile(
    "[年月日県都府道]生まれ|出身|在住|著書[にはと『]|[代表著]作[にはと『]|卒業?[。、後]|を経て|現職|[にてで]デビュー|在籍|主宰|所属。"
    "|(?:活動|活躍|連載|運営|勤務)(?:中|し?ている)?。|経営。|手[が掛]け(?:てい)?る。|携わる。"
    "|[作画究論]家。|ライター。|記者。|編集者。|執筆。"
)
_FACT = re.compile(r"[^。：:]{1,10}[：:]")
_POLITE_OR_PERSONAL = re.compile("ました|でした|私|僕|俺")
_TITLE = re.compile("[「『][^「」『』]{0,40}[」』]")
_ASKING = "(?:お願い|おねがい|ください|下さい|こちら|励みに|受付中|配信中|募集中|しませんか|よろしく|嬉しいです)"
_NOTICE = re.compile(
    rf"""all\ rights?\ reserved | 無断(?:での?)?(?:転載|複製|転用).{{0,20}}禁 | 禁無断転載
    | (?:読者|会員|チャンネル|メルマガ|無料|友だち|友達)(?:登録|追加).{{0,20}}{_ASKING}
    | (?:{_SERVICE}).{{0,25}}(?:フォロー|登録|購読).{{0,12}}{_ASKING}
    | (?:ランキング|ブログ村)に参加(?:中|して)
    | (?:応援|ランキング|バナー).{{0,15}}(?:クリック|ポチ|ぽち).{{0,15}}{_ASKING}
    | この(?:記事|投稿|エントリー?)(?:が気に入ったら|を(?:シェア|共有|ツイート|はてな))
    | (?:アフィリエイト(?:広告|プログラム)?|プロモーション)[をが](?:含[^め]|利用して(?:います|おり))
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Quick tests that spare the patterns above. A search is several times faster if each choice starts with a plain letter.
_NOTICE_WORD = re.compile(
    "eserved|ESERVED|無断|登録|追加|フォロー|購読|参加|クリック|ポチ|ぽち|この記事|この投稿|このエントリ|アフィリ|プロモ"
    "|会員|有料|ログイン"
)
_HEADING_WORD = re.compile(
    "関連|関係|記事|ニュース|エントリ|投稿|コラム|特集|リンク|ランキング|バック|わせて|併せて|こちら|あなた|参[考照]"
    "|Re(?<=^..)|re(?<=^..)|RE(?<=^..)|Se(?<=^..)|se(?<=^..)"
)
_SIGN_OFF_WORD = re.compile(":|：|／|=|＝|プロフィール|P(?i:rofile)|p(?i:rofile)|者|ライター|書いた人")
_ORNAMENTS = " \u3000■□◆◇●○◎▼▽▲△★☆【】[]［］<>＜＞《》〈〉()（）#＃*＊-=＝―─━:：・･>»→↓↑※!！♪"
_BULLETS = tuple("・･■□◆◇●○▼▶►→⇒>＞»-*")
_LINK_CUE = re.compile(
    rf"{MASK}|[【『「]|[！？!?].|\s[-|｜–—]\s|｜|公式|サイト|ページ|ギャラリー|こちら|特集|一覧|ブログ"
)
_FULL_STOPS = ("。", "．", "。」", "。）")
_NARRATED = ("た。", "だ。", "いる。", "する。", "なる。", "ある。", "いう。")  # a notice asks, and does not tell
_CASUAL_END = re.compile(
    rf"(?:(?:[でま]す|[でま]した|ません)[ねよか]?|(?:[たいだる]|[たいだるか][なねよ])(?=[！!{MOOD_MARKS}])|か(?=[？?]))"
    rf"[〜～ー…！!？?wｗ{MOOD_MARKS}]{{0,12}}$"
)


def look_of(line: str) -> int:
    is_item = line.startswith(_BULLETS)
    if "プロフィール" in line and _PROFILE_LABEL.match(line):
        return Look.SIGN_OFF
    if len(line) > LONGEST_FURNITURE:
        return Look.ITEM if is_item and "。" not in line else Look.PROSE
    if len(line) <= LONGEST_FURNITURE // 2 and _NOTICE_WORD.search(line) and _is_notice(line):
        return Look.FURNITURE
    if line.endswith(_FULL_STOPS):
        return Look.ITEM if is_item else Look.PROSE
    core = line.strip(_ORNAMENTS)
    if len(core) < 45 and _HEADING_WORD.search(core) and (heading := _LIST_HEADING.fullmatch(core)):
        return Look.SUBJECT_HEADING if heading["subject"] else Look.LIST_HEADING
    # A credit is no sentence, as 編集部：なぜですか？ in an interview is.
    if _SIGN_OFF_WORD.search(core) and _SIGN_OFF.fullmatch(core) and not is_sentence(line):
        return Look.SIGN_OFF
    if (_FURNITURE.match(core) and not is_sentence(line)) or _BRACKETED.match(line):
        return Look.FURNITURE
    if line.endswith(MASK) and "。" not in line:
        return Look.LINK
    if is_item:
        return Look.LINK if _LINK_CUE.search(core) else Look.ITEM
    return Look.PROSE if "。" in line else Look.PLAIN


def _is_notice(line: str) -> bool:
    return not line.endswith(_NARRATED) and bool(_NOTICE.search(line) or _PAGE_NOTICE.search(line))


def is_sentence(line: str) -> bool:
    """It ends in a full stop, or as a casual writer's sentence does: きれいでした！"""
    return line.endswith(_FULL_STOPS) or _CASUAL_END.search(line[-20:]) is not None


def is_biography(line: str) -> bool:
    """It lists a career, and not as a writer would tell of their own. The titles of works may say anything."""
    return len(_CAREER.findall(line)) >= 2 and not _POLITE_OR_PERSONAL.search(_TITLE.sub("", line))


def is_fact(line: str) -> bool:
    """A short label, a colon and a value."""
    return _FACT.match(line) is not None

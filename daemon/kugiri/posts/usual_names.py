"""What other programs, and people who keep tables, call a post's fields."""

import functools
import re
import unicodedata
from collections.abc import Iterable

# The most telling name comes first. Case, width, spaces, hyphens and underscores do not count.
USUAL_NAMES = {
    "id": "id 記事id 投稿id",
    "text": "text 本文 記事本文 投稿本文 body bodytext articlebody fulltext plaintext content contenttext contents "
    "postcontent テキスト 記事内容 投稿内容 内容 文章 コンテンツ 記事 article message メッセージ tweet ツイート "
    "ツイート本文 review レビュー comment コメント 自由記述",
    "html": "html 本文html contenthtml bodyhtml htmlbody renderedbody",
    "title": "title タイトル 記事タイトル 投稿タイトル posttitle 題名 表題 件名 見出し headline subject 記事名",
    "url": "url 記事url 投稿url permalink パーマリンク link リンク",
    "source": "source 出典 媒体 媒体名 配信元 情報源 ソース サイト名 サイト ブログ名 site sitename blogname publisher",
    "published_at": "publishedat published datepublished publisheddate publishdate publicationdate pubdate 公開日時 "
    "公開日 投稿日時 投稿日 掲載日時 掲載日 配信日時 配信日 発行日 postedat postdate date datetime 日時 日付 年月日 "
    "createdat created 作成日時 作成日 登録日時 登録日 timestamp タイムスタンプ",
}
_MEANINGS = {name: (rank, field) for field, names in USUAL_NAMES.items() for rank, name in enumerate(names.split())}
_IGNORED = re.compile(r"[\s_\-*\ufeff\u200b]+|(?<=.)\([^()]*\)$")  # also a note in brackets: 本文(必須)
LONGEST_NAME = 40


def usual_fields(names: Iterable[object]) -> dict[str, list[str]]:
    """For each field of a post, those of the names that may hold it, the most telling first."""
    short = [name for name in names if isinstance(name, str) and len(name) <= LONGEST_NAME]
    found: dict[str, list[str]] = {}
    for (_, field), name in sorted([(meaning, name) for name in short if (meaning := _meaning(name))]):
        found.setdefault(field, []).append(name)
    return found


def plain_name(name: str) -> str:
    """The same for `Published At`, `published_at` and `ｐｕｂｌｉｓｈｅｄＡｔ`."""
    return _IGNORED.sub("", unicodedata.normalize("NFKC", name).strip().lower())


@functools.lru_cache(maxsize=1024)
def _meaning(name: str) -> tuple[int, str] | None:
    return _MEANINGS.get(plain_name(name))

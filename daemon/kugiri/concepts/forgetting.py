"""Which stored words a person means by a word as they type it."""

from collections.abc import Sequence

from kugiri.concepts.store import Store
from kugiri.japanese.analysis import analyse
from kugiri.posts.post import post_from_fields


def stored_forms(store: Store, typed: Sequence[str]) -> list[str]:
    """Each word and its normalised form. A name that is read as several words, and not learned whole, is its parts."""
    posts = [post_from_fields({"text": word.strip()}) for word in typed]
    words = [post.text for post in posts]
    forms = []
    for post, is_learned in zip(posts, store.holds(words), strict=True):
        parts = analyse([post], {}).unlisted.tolist()
        forms += [post.text, *(parts if len(parts) == 1 or not is_learned else [])]
    return [form for form in dict.fromkeys(forms) if form]

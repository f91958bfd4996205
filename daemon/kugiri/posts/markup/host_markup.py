"""Drops the markup that only a blog's host understands, and keeps brackets that are prose, such as [PR] or [1]."""

import html
import re

HTML_CODE = re.compile(r"(<pre[\s>].*?(?:</pre>|\Z)|<code[\s>].*?(?:</code>|\Z))", re.DOTALL | re.IGNORECASE)
MARKDOWN_CODE = re.compile(
    r"(^ {0,3}(?:```.*?(?:^ {0,3}```|\Z)|~~~.*?(?:^ {0,3}~~~|\Z))|`[^`\n]++`)", re.DOTALL | re.MULTILINE
)

SHORTCODE = re.compile(r"(?<!\[)\[(/?)([A-Za-z][\w-]{0,40}+)(\s[^\[\]]{0,2000}+|=[^\[\]]{0,2000}+|/)?\]", re.ASCII)
SOURCE_SHORTCODE = re.compile(r"\[(code|sourcecode)(?:\s[^\[\]]*+)?\]((?:(?!\[/?\1\b).)*+)\[/\1\]", re.DOTALL)
EMBEDDED_URL = re.compile(r"(\[([\w-]{1,40}+)[^\[\]]{0,200}+\])\s*+https?://[^\s\[]++\s*+(?=\[/\2\])", re.ASCII)
# Any other name is a shortcode only where it has settings or is closed.
BARE_NAMES = {"gallery", "audio", "video", "playlist", "embed", "caption", "slideshow", "toc", "ad", "ads", "adsense"}
BARE_NAMES |= {"wpvideo", "youtube", "vimeo", "tweet", "gist"}
HATENA = re.compile(
    r"\[(?:(?:f:id|asin|isbn|rakuten|twitter|niconico|map|google|amazon|wikipedia):[^\[\]\s]++|:contents"
    r"|https?://(?:(?!:(?:title|embed|cite|bookmark|image|movie)\b)[^\[\]\s])*+(?::title=([^\[\]]*+)|:[^\[\]\s]++))\](?!\()"
)
CONTAINER = re.compile(r"^[ \t]*+:{3,}+[ \t]*+(?:details[ \t]++(.*)|[a-z]++(?:[ \t]++[a-z]++)?[ \t]*+|)$", re.MULTILINE)
# Those of Hugo and Jekyll.
TEMPLATE_TAG = re.compile(r"\{\{[<%](?:(?!\{\{).){0,2000}?[>%]\}\}|\{%(?:(?!\{%).){0,2000}?%\}", re.DOTALL)
ZENN_EMBED = re.compile(r"^@\[\w++\]\([^\n]*\)[ \t]*$", re.MULTILINE)


def without_shortcodes(source: str) -> str:
    """For HTML: WordPress's shortcodes and Hatena's notation. The text between [a] and [/a] stays."""
    if "[" not in source:
        return source
    source = SOURCE_SHORTCODE.sub(lambda found: f"<pre>{html.escape(html.unescape(found[2]))}</pre>", source)
    closed = {name for slash, name, _ in SHORTCODE.findall(source) if slash}

    def replacement(found: re.Match[str]) -> str:
        _, name, settings = found.groups("")
        if name == "caption":
            return "</p>" if found[1] else "<p>"
        is_shortcode = name in closed or name in BARE_NAMES or re.search(r"\w=|/$", settings) or "_" in name
        return "" if is_shortcode else found[0]

    parts = HTML_CODE.split(source)
    parts[::2] = [SHORTCODE.sub(replacement, _without_hatena(EMBEDDED_URL.sub(r"\1", part))) for part in parts[::2]]
    return "".join(parts)


def without_host_markdown(source: str) -> str:
    """For Markdown: the additions of Zenn, Qiita, Hatena, Hugo and Jekyll."""
    parts = MARKDOWN_CODE.split(source)
    parts[::2] = [
        CONTAINER.sub(r"\1", _without_hatena(ZENN_EMBED.sub("", TEMPLATE_TAG.sub("", part)))) for part in parts[::2]
    ]
    return "".join(parts)


def _without_hatena(source: str) -> str:
    """A link keeps the title that its author gave it."""
    return HATENA.sub(lambda found: (found[1] or "").removesuffix(":bookmark"), source)

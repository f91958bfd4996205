"""Blog exports, threads and workbooks, as their programs write them."""

import io

import openpyxl


def wordpress_item(number, body, status="publish", kind="post", extra=""):
    return f"""<item><title>記事{number}</title><link>https://blog.example/{number}</link>
<pubDate>Sat, 02 Jan 2027 00:00:00 +0000</pubDate><guid isPermaLink="false">https://blog.example/?a=b&#038;p={number}</guid>
<content:encoded><![CDATA[{body}]]></content:encoded><excerpt:encoded><![CDATA[抜粋]]></excerpt:encoded>
<wp:status><![CDATA[{status}]]></wp:status><wp:post_type>{kind}</wp:post_type>{extra}</item>
"""


def wordpress(*items):
    return f"""<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
 xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel><title>庭日記</title><link>https://blog.example</link><wp:wxr_version>1.2</wp:wxr_version>
<wp:author><wp:author_email>owner@blog.example</wp:author_email></wp:author>
{"".join(items)}</channel></rss>
"""


def blogger_entry(number, body, kind="post", extra=""):
    term = f"http://schemas.google.com/blogger/2008/kind#{kind}"
    category = f"<category scheme='http://schemas.google.com/g/2005#kind' term='{term}'/>" if kind else ""
    return f"""<entry><id>tag:blogger.com,1999:blog-1.post-{number}</id><published>2027-01-02T09:00:00+09:00</published>
{category}<title type='text'>記事{number}</title><content type='html'>{body.replace("<", "&lt;")}</content>
<link rel='edit' href='https://edit.example/'/><link rel='alternate' href='https://blog.example/{number}'/>
<author><email>owner@blog.example</email></author>{extra}</entry>
"""


def blogger(*entries, takeout=False):
    namespace = " xmlns:blogger='http://schemas.google.com/blogger/2018'" * takeout
    id = "tag:blogger.com,1999:blog-1" + ".archive" * (not takeout)
    return f"<feed xmlns='http://www.w3.org/2005/Atom'{namespace}><id>{id}</id><title>庭日記</title>\n{''.join(entries)}</feed>"


def movable_type_entry(number, body, headers="STATUS: Publish\nCONVERT BREAKS: 0\n", sections=""):
    head = f"AUTHOR: niwa\nTITLE: 記事{number}\n{headers}DATE: 01/02/2027 09:05:00 PM\n"
    return f"{head}-----\nBODY:\n{body}\n-----\n{sections}--------\n"


def thread_line(message, title=""):
    return f"名無しさん<>sage<>2027/01/02(土) 09:05:00.12 ID:Ab3dEf9h0<> {message} <>{title}\n"


def workbook(**sheets):
    """Each sheet is a list of rows. One whose name starts with `hidden` is hidden."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name.startswith("hidden") else "visible"
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()

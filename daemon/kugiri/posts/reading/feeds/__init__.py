"""Feeds: one post an entry."""

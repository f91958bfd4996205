"""Finds the passages that are about a query, by their words and by their meaning."""

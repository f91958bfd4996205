"""Stored events, and the questions that people ask of them: search and subjects."""

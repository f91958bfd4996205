"""Fits a model's own weights: those of `auto`'s chain, and `variation`'s penalty."""

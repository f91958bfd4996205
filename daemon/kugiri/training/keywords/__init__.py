"""Fits the weights by which keywords are chosen."""

"""Follows feeds, and puts their new and edited entries on the input topic."""

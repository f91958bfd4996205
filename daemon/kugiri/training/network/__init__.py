"""Fits the shipped network: python -m kugiri.training.network --help. It needs the `network` extra."""

"""`kugiri demo`: the whole system on one machine, with sample posts."""

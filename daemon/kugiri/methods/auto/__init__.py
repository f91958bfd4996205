"""`auto`: the probability of each boundary, from a network fitted on real posts and from the model's own chain."""

"""A semi-Markov chain over the features, whose weights each model fits to its own corpus."""

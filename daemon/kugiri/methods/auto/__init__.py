"""`auto`: a semi-Markov model over concepts, repetition, layout and phrases."""

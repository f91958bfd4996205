"""A small convolutional network that reads a post as a sequence. One set of weights serves every model."""

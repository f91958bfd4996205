"""A broker and a Redis server that need no installation, for the demo and the tests."""

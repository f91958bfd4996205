"""The exports of blog services. Each holds much that was never published, and only the rest is read."""

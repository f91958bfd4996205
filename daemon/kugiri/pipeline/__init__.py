"""The stages that take a post to its event."""

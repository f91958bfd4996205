"""A site's furniture within a post: link lists, credits, prompts, and lines that come in post after post."""

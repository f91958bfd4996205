"""From the text of a post to its sentences, content words and compounds."""

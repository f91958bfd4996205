"""What `auto` measures about each sentence, and about the gap before it."""

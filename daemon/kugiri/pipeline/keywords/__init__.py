"""What a reader would call each segment: its weightiest compounds and names, spelled as in the post."""

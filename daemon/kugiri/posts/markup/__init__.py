"""HTML and Markdown, as text with its layout."""

"""What the page shows beside the posts: each module keeps one panel current."""

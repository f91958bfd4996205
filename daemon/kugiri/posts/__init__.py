"""A post, its limits and dates, and the files, feeds and markup that posts are read from."""

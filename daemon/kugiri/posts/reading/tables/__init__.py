"""CSV, TSV and Excel workbooks: one post a row."""

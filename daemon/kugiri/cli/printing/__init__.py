"""How the commands print: for a person, or as a table."""

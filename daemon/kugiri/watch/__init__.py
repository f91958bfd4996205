"""`kugiri watch`: follows the events, and reports each passage that matches a query."""

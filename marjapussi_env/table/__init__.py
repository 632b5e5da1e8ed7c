"""A person at the table: matches against agents in the browser or the terminal, and reviews of records."""

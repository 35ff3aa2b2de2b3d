"""Which column plays which role, from the header and the first rows."""

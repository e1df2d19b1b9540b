"""Who may do what on a shared server, and the terms on which a caller's request runs."""

"""Results as people read them. Users' text is never markup here."""

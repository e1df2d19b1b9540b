"""The text output of each command. Users' text is never treated as markup here."""

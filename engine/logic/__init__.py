"""Running a rule's logic, and proving things about it."""

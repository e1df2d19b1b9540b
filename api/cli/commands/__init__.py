"""The commands, a module for each job. `app.SECTIONS` says which is where."""

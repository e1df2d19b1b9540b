"""The commands, in modules named for them. `contents.py` says which is where."""

"""Creates and changes the files of a project: its records, native files, index and settings."""

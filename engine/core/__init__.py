"""What every operation needs: the project, its settings and files, arguments, pages and results."""

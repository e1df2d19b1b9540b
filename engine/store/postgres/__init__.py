"""PostgreSQL behind the Database seam. Importing any module in here imports psycopg."""

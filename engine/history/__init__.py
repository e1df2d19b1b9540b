"""What git knows about records: their dates and committers, and their earlier versions."""

"""Decision maps: their pages, tickets and claims, and what follows from them."""

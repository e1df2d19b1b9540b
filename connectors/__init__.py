"""Clients of outside services. Addresses and secrets come from options or the environment."""

"""Bundles: questions sorted so that a person is interrupted once, and only for what matters."""

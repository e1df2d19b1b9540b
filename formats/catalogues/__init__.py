"""The formats in which organisations keep their controls, services, owners and risks."""

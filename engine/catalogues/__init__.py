"""An organisation's catalogues of controls, services and risks, and their coverage."""

"""The web explorer, served or published: pages made from templates, stylesheets and a script."""

"""Planning: the maps, bundles and dossiers that lead up to a decision, kept in their own files.

`dossiers` may import `bundles`, which may import `maps`. The modules that they share import none
of the three, and `operations`, `readers`, `links` and `overview` join them to the rest of decisis.
"""

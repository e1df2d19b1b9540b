"""Records as HTML that can only be read.

Each markup has a converter. Whatever it gives is cleaned by `safe_html`, and `article` then adds
anchors, links, images and highlighting. Nothing here reads a file or knows an address.
"""

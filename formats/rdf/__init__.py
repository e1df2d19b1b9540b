"""RDF: Turtle and JSON-LD out and in, the OWL vocabulary, SHACL shapes, and SPARQL.

Only `parsing` and `evaluating` import rdflib.
"""

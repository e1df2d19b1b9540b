"""Conflicts between decisions: finding them, holding a decision back, and settling them.

The *gate* is the check that a decision passes to take effect, and a blocking conflict *holds* it
there. A *judge* is a model that gives its opinion on a conflict.
"""

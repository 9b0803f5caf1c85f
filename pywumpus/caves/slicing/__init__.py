"""The answers of `reasoner.py`, at a cost that ignores the size of the map.

These short cuts assume things about the rules. `asp/verified.txt` lists what, and for which rules.
"""

"""Planting a change in an agent's file."""


def edited(path, *changes):
    """Return the text of a file, with each (old, new) replaced."""
    text = path.read_text()
    for old, new in changes:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text

"""Text as Prolog reads it."""


def atom(text: str) -> str:
    """Return `text` as one quoted atom in ASCII, so that none of it can become a goal."""
    plain = (c if " " <= c <= "~" and c not in "'\\" else f"\\x{ord(c):x}\\" for c in text)
    return f"'{''.join(plain)}'"

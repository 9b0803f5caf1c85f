"""Python 2 is told apart from a mistake in Python 3."""

import pytest

from pywumpus.outside.host import is_python_2


def verdict(code):
    with pytest.raises(Exception) as raised:  # noqa: PT011
        exec(code, {})
    return is_python_2(raised.value)


@pytest.mark.parametrize(
    "code",
    [
        'print "hello"',
        'if 1: print "at", 2',
        "import sys; print >>sys.stderr, 1",
        "try: pass\nexcept ValueError, e: pass",
        'raise ValueError, "no"',
        "1 <> 2",
        "x = 0777",
        "x = 10L",
        "f = lambda (x, y): x",
        "if 1:\n        x = 1\n\ty = 2",
        "raw_input()",
        "{}.has_key(1)",
        "import Queue",
    ],
)
def test_python_2(code):
    assert verdict(code)


@pytest.mark.parametrize(
    "code", ["print('a <> b'", "x = = 1  # print it", "prnt(1)", "import queu", "{}.key", "1 / 0"]
)
def test_other_mistakes(code):
    assert not verdict(code)

"""Strategies that damage text and data as slips, bad exports and confused programs do."""

import copy
import os
import re

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

# For a longer search: DAMAGE=50 pytest tests/formats/test_damage.py
_EFFORT = int(os.environ.get("DAMAGE", "1"))

_SCRAPS = [
    *"#|:-,.[]{}()'\"\\/*&!%?>^<v_=+ \t\n\0\x1b\x85\u2028\ufeff\u00b2\u0663\u00df\u0130",
    *["", ": ", "- ", "\n  ", "\n- ", "---", "&a ", "*a", "<<: ", "!!set ", "? ", "..", "WW", "E"],
    *["0", "1", "2", "7", "-1", "1.5", "1e999", "99999999999999999999", "9" * 5000, ".nan", "NaN"],
    *["null", "true", "on", "known", "[]", "{}", "[[]]", "[1, 1]", "{a: b}", '"\\ud800"', '"\\0"'],
]
_WORDS = [
    *["game", "map", "generate", "rules", "start", "steps", "width", "size", "seed", "portals"],
    *["wumpus2", "textbook", "beebot", "money-maze", "known", "unknown", "4..7", "x", "", "\ud800"],
    *["moveforward", "shoot", "climb", "sense", "beam 9 9", "exit", "forward", "stench", "bump"],
]
_TOKEN = re.compile(r"\w+|\W")

scraps = st.sampled_from(_SCRAPS)
values = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 2, 5, -1, 1001, 2**31, 10**30, 0.5, 1e999, *_WORDS]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_WORDS), inner, max_size=2)
    ),
    max_leaves=4,
)


def examples(count):
    return settings(max_examples=count * _EFFORT, suppress_health_check=list(HealthCheck))


@st.composite
def damaged_text(draw, text):
    """Replace, repeat, move or cut off some words or lines."""
    random = draw(st.randoms(use_true_random=False))
    for _ in range(draw(st.integers(1, 3))):
        parts = draw(st.sampled_from([_TOKEN.findall(text)] * 3 + [text.splitlines(True)])) or [""]
        at, other = random.randrange(len(parts)), random.choice(parts)
        scrap, part = draw(scraps), parts[at]
        parts[at] = random.choice([scrap, scrap, scrap + part, part * 2, other, ""])
        text = "".join(parts[: at + 1] if random.randrange(10) == 9 else parts)
    return text


@st.composite
def damaged_data(draw, data):
    """Replace, add or drop a value somewhere inside lists and mappings."""
    data = copy.deepcopy(data)
    for _ in range(draw(st.integers(1, 2))):
        holder, key = draw(st.sampled_from(list(_places(data)) or [(data, None)]))
        how = draw(st.sampled_from(["replace", "replace", "add", "drop"]))
        if key is None:
            break
        if how == "drop":
            del holder[key]
        elif how == "replace":
            holder[key] = draw(values)
        elif isinstance(holder, dict):
            holder[draw(st.sampled_from(_WORDS))] = draw(values)
        else:
            holder.insert(key, copy.deepcopy(holder[key]))
    return data


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])

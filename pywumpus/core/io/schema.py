"""Validation by pydantic, reported as file, line, cause and remedy."""

from collections.abc import Iterable
from numbers import Integral
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from pywumpus.core.errors import InputError, quote, unknown
from pywumpus.core.io.document import Document, Place
from pywumpus.core.io.keys import repeated_key

FORMAT_VERSION = 1

_EXPECTED = {
    "bool": "true or false",
    "dict": "a set of 'key: value' lines",
    "float": "a number",
    "int": "a whole number",
    "list": "a list: [a, b], or lines that begin with '- '",
    "model": "a set of 'key: value' lines",
    "string": "text",
    "tuple": "a list: [a, b], or lines that begin with '- '",
}


class Section(BaseModel):
    """Part of a file. An unknown key is an error, and a key without a value is left out."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def read(cls, value: object) -> Self:
        """Return a value that stands alone, such as a percept, or raise `InputError`."""
        if not isinstance(value, dict):
            raise InputError(f"{quote(value)} is not {_EXPECTED['dict']}", "Write it in braces.")
        return validate(cls, Document(value))

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        values = {}
        for written, value in data.items():
            # The keys of a percept arrive as they were written.
            key = written if written in cls.model_fields else str(written).lower()
            if key not in cls.model_fields:
                error = unknown("key", written, cls.model_fields)
                raise refusal(error.cause, error.remedy, written)
            if key in values:
                error = repeated_key(key)
                raise refusal(error.cause, error.remedy, written)
            values[key] = value
        return {key: _spelt(value) for key, value in values.items() if value is not None}


def _spelt(value: Any) -> Any:
    """Return booleans as text, as YAML gives them. pydantic would take `true` for the number 1."""
    if isinstance(value, bool):
        return str(value).lower()
    return list(map(_spelt, value)) if isinstance(value, list) else value


S = TypeVar("S", bound=Section)


def whole_number(name: str, value: object, least: int | None = None) -> None:
    """Refuse an argument of the Python API that is neither None nor a fitting integer."""
    if value is None:
        return
    number = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if number is None or (least is not None and number < least):
        bound = "" if least is None else f", at least {least}"
        raise InputError(f"'{name}' cannot be {quote(value)}", f"Give a whole number{bound}.")


def refusal(cause: str, remedy: str = "", *inner: str | int) -> PydanticCustomError:
    """Return what a validator raises to give its own words, about the part at `inner`."""
    return PydanticCustomError("refusal", "refused", {"words": (cause, remedy), "inner": inner})


def validate(schema: type[S], document: Document) -> S:
    """Return the document as a `schema`, or raise an `InputError` for its first fault."""
    try:
        return schema.model_validate(document.data)
    except ValidationError as errors:
        raise _reword(errors.errors(include_url=False)[0], document) from None


def _reword(error: ErrorDetails, document: Document) -> InputError:
    place: Place = tuple(error["loc"])
    kind = error["type"]
    if kind == "refusal":
        return document.error((*place, *error["ctx"]["inner"]), *error["ctx"]["words"])
    name = _dotted(place)
    if kind == "missing" and isinstance(place[-1], str):
        return document.error(place, f"'{name}' is missing", f"Add a line '{place[-1]}: ...'.")
    if kind == "missing":
        remedy = "Add the missing value."
    elif kind in ("too_long", "too_short"):
        bound = error["ctx"].get("max_length") or error["ctx"]["min_length"]
        remedy = (
            f"It should have at {'most' if kind == 'too_long' else 'least'} {bound:,} value(s)."
        )
    elif expected := _EXPECTED.get(kind.split("_")[0]):
        remedy = f"It should be {expected}."
    else:
        remedy = error["msg"].replace("Input should", "It should") + "."
    return document.error(place, f"'{name}' cannot be {quote(error['input'])}", remedy)


def _dotted(place: Iterable[str | int]) -> str:
    return ".".join(key for key in place if isinstance(key, str))


def _check_version(version: int) -> int:
    if version != FORMAT_VERSION:
        remedy = "Upgrade pywumpus." if version > FORMAT_VERSION else "Write 'version: 1'."
        raise refusal(f"format version {version} is not one that this pywumpus reads", remedy)
    return version


Version = Annotated[int, AfterValidator(_check_version)]


class _Versioned(Section):
    """Any file, of which only the version is read."""

    version: Version = FORMAT_VERSION


def check_version(document: Document) -> None:
    """Refuse a newer format first, since any other complaint about it would mislead."""
    validate(_Versioned, document.only(["version"]))

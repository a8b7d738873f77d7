"""The base of every protocol type: snake_case in Python, camelCase on the wire."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from . import limits
from .errors import ForbocError

Data = Annotated[dict[str, Any], BeforeValidator(lambda data: limits.checked_data(data, "data"))]
Text = Annotated[str, Field(max_length=limits.TEXT_CHARS)]
Name = Annotated[str, Field(min_length=1, max_length=512)]
Unit = Annotated[float, Field(ge=0, le=1)]


@contextmanager
def explained(what: str, code: str) -> Iterator[None]:
    """Turn pydantic's complaints about `what` into a `ForbocError` with `code`."""
    try:
        yield
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, fault['loc'])) or 'value'}: {fault['msg']}"
            for fault in error.errors()[:3]
        )
        raise ForbocError(code, f"Invalid {what} ({faults}).", "Correct it.") from None


class Model(BaseModel):
    """An immutable record that refuses unknown fields with a `ForbocError`."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
    )
    _error_code: ClassVar[str] = "invalid_input"

    def __init__(self, /, **fields: Any) -> None:
        with explained(type(self).__name__.lstrip("_"), self._error_code):
            super().__init__(**fields)

    @classmethod
    def _of(cls, value: object) -> Self:
        """Return `value`, an instance or a dictionary of fields, as an instance."""
        if isinstance(value, Mapping):
            value = {str(key): item for key, item in value.items()}
        with explained(cls.__name__, cls._error_code):
            return cls.model_validate(value)

    def to_dict(self) -> dict[str, Any]:
        """Return the record as JSON data, with camelCase keys."""
        return self.model_dump(mode="json", by_alias=True)

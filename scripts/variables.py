"""The switches of project.yml, which can pass a value to a step but cannot leave a flag out."""

from enum import Enum


class Variable(str, Enum):
    TRUE = "true"
    FALSE = "false"

    @classmethod
    def of(cls, is_on: bool) -> "Variable":
        return cls.TRUE if is_on else cls.FALSE

    def __bool__(self) -> bool:
        return self is Variable.TRUE

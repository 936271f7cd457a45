"""Checks the sections of a config, and builds the registered functions that they name."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError
from spacy import registry

from ..errors import SettingError, SsprpnError
from ..pipeline.encoders import registry as encoders  # noqa: F401 (registers the encoders)

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]
Block = dict[str, Any]  # a config or one of its sections, as it was read


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Training(Section):
    epochs: PositiveInt
    rate: PositiveFloat
    batch_size: PositiveInt = 32


def resolve(block: Block, section: str) -> Any:
    """Call the registered function that `block` names. Errors name the config's `section`."""
    if not registry.is_promise(block):
        raise SettingError(f"[{section}] must name a registered function, as in the presets.")
    try:
        return registry.resolve({"block": block})["block"]
    except SsprpnError:
        raise
    except (ValueError, TypeError) as error:
        raise SettingError(f"[{section}]: {explain(error)}") from None


def explain(error: Exception) -> str:
    """Return an error's message, with a pydantic error's fields on one line."""
    if not isinstance(error, ValidationError):
        return str(error).strip()
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())

"""What the config's sections, and the teachers' own settings, are made of."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Training(Section):
    epochs: PositiveInt
    rate: PositiveFloat
    batch_size: PositiveInt = 32

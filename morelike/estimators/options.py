"""An estimator's annotated constructor is the one definition of its options: types, bounds and descriptions."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from morelike.errors import InvalidInput

# These take Python objects, so the method table offers its own `seed` and `views` in their place.
NOT_OPTIONS = ("random_state", "views")

Cost = Annotated[float, Field(ge=1e-15, le=1e6)]
Smoothing = Annotated[float, Field(ge=1e-6, le=1000, description="Added to every word count in naive Bayes.")]
Rounds = Annotated[int, Field(ge=1, le=200, description="The most classifiers to fit in a row.")]
ScaleLength = Annotated[bool, Field(description="Scale every document to one length, so long ones do not dominate.")]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


@cache
def options_of(estimator: type, base: type[Options] = Options) -> type[Options]:
    parameters = inspect.signature(estimator).parameters.values()
    fields: dict[str, Any] = {p.name: (p.annotation, p.default) for p in parameters if p.name not in NOT_OPTIONS}
    return create_model(estimator.__name__, __base__=base, **fields)


def check_options(model: type[BaseModel], options: Mapping[str, Any], owner: str) -> dict[str, Any]:
    try:
        return model.model_validate(options).model_dump()
    except ValidationError as error:
        problem = error.errors()[0]
    name = str(problem["loc"][0])[:80] if problem["loc"] else ""
    if name not in model.model_fields:
        known = ", ".join(model.model_fields)
        raise InvalidInput("invalid_option", f"{owner} has no option {name!r}. Its options are: {known}.")
    raise InvalidInput("invalid_option", f"Option {name!r} of {owner}: {problem['msg']}.")

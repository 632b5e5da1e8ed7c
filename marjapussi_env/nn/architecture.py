"""The size of a network and its limits, apart from the network so that configs are checked without torch."""

from typing import Annotated

from pydantic import Field

from ..support.validation import Strict

Width = Annotated[int, Field(ge=8, le=1024)]
Blocks = Annotated[int, Field(ge=1, le=32)]


class Architecture(Strict):
    width: Width
    blocks: Blocks

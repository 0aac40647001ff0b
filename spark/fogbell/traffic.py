"""Captures and flow logs, as flows and as incidents."""

import json
import os
from typing import TYPE_CHECKING, Any

from fogbell.commands import flags, output_of

if TYPE_CHECKING:
    import pandas as pd


def flows(*inputs: str | os.PathLike[str], **options: object) -> "pd.DataFrame":
    """The rows of `fogbell flows`, with its options: flows("a.pcap", "b.pcap", labels="attacks.txt")."""
    import pandas as pd

    with output_of(["flows", *flags(options), "--", *map(os.fsencode, inputs)]) as rows:
        frame = pd.read_csv(rows, keep_default_na=False, na_values=[""], low_memory=False)
    for name in {"start", "end"}.intersection(frame.columns):
        frame[name] = pd.to_datetime(frame[name], format="ISO8601", utc=True)
    return frame


def scan(*inputs: str | os.PathLike[str], **options: object) -> list[dict[str, Any]]:
    """The EVE alert records of `fogbell scan --json`, with its options: scan("a.pcap", model="own.model")."""
    with output_of(["scan", "--json", *flags(options), "--", *map(os.fsencode, inputs)]) as alerts:
        return [json.loads(line) for line in alerts]

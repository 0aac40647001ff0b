"""Network intrusion detection with learned models.  All learning and detection are done by the C library."""

from typing import TYPE_CHECKING

from fogbell.model import Model
from fogbell.native import FogbellError, FogbellWarning
from fogbell.traffic import flows, scan

if TYPE_CHECKING:
    from fogbell.classifier import Classifier

__all__ = ["Classifier", "FogbellError", "FogbellWarning", "Model", "flows", "scan"]


def __getattr__(name: str) -> object:
    # scikit-learn takes a second to import, and Spark's workers need not have it.
    if name == "Classifier":
        from fogbell.classifier import Classifier

        return Classifier
    raise AttributeError(f"module 'fogbell' has no attribute {name!r}")

"""How well the graph agrees with labels."""

from .evaluation import Evaluation, Figures
from .labels import read_labels
from .page import report_page
from .thresholds import Costs

__all__ = ["Costs", "Evaluation", "Figures", "read_labels", "report_page"]

"""The negative results: a table for each kind, and a sentence for each case."""

from reportgen.document.sections.negative.kinds import KINDS
from reportgen.document.sections.negative.section import negative_section
from reportgen.document.sections.negative.sentences import negative_text

__all__ = ["KINDS", "negative_section", "negative_text"]

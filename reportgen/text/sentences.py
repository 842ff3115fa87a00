"""Sentences and paragraphs from their pieces."""


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


def paragraph(*sentences: str) -> str:
    """Whole sentences in a row. Pass "" for one that does not apply."""
    return " ".join(sentence for sentence in sentences if sentence)

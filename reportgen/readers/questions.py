"""Ask once: find all the questions that are open about the inputs, so that the second try can be right."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from reportgen.errors import Options, ReportgenError
from reportgen.readers.vocabulary.quantities import named_maximize
from reportgen.settings import OPTIONS, Settings

Result = TypeVar("Result")

_MOST_QUESTIONS = 10


def read_or_ask(read: Callable[[Settings], Result], settings: Settings) -> Result:
    """What `read` gives, or one error with every open question.

    One question often hides the next. So each is answered for the moment with its first suggestion, and the inputs are
    read again, until they load or only an error without suggestions is left. That error may stem from such an answer.
    """
    questions: list[ReportgenError] = []
    answers: dict[str, Any] = {}
    while len(questions) < _MOST_QUESTIONS:
        try:
            result = read(settings.with_options(answers))
        except ReportgenError as error:
            if not questions and not error.suggestions:
                raise
            if not error.suggestions or error.own_text in (question.own_text for question in questions):
                break
            for question in (error.with_traceback(None), *_direction_of_unknown_value(error, settings, answers)):
                questions.append(question)
                answers |= _options_with(settings.with_options(answers), question.suggestions[0])
        else:
            if not questions:
                return result
            questions[0].answer = answers if all(question.supported for question in questions) else None
            break
    questions[0].further_questions = tuple(questions[1:])
    raise questions[0]


def _direction_of_unknown_value(error: ReportgenError, settings: Settings, answers: Options) -> list[ReportgenError]:
    """While the value is open, its direction is too, even if the suggestion that is tried happens to settle it."""
    names = [suggestion["value"] for suggestion in error.suggestions if isinstance(suggestion.get("value"), str)]
    names += ["" for suggestion in error.suggestions if suggestion.keys() & {"columns", "wide"}]
    settings = settings.with_options(answers)
    if error.supported or settings.minimize or settings.maximize or None not in map(named_maximize, names):
        return []
    return [
        ReportgenError(
            "Is a lower or a higher value better?",
            "Unless the value has a name such as cost, time or reward, add --minimize or --maximize.",
            suggestions=[{"minimize": True}, {"maximize": True}],
        )
    ]


def _options_with(settings: Settings, suggestion: Options) -> dict[str, Any]:
    """The suggested options, joined to those that can be given many times."""
    added = dict(suggestion)
    for name, value in suggestion.items():
        if OPTIONS[name].shape == "repeat":
            added[name] = (*getattr(settings, name), *([value] if isinstance(value, str) else value))
        elif OPTIONS[name].shape == "map" and isinstance(value, Mapping):
            added[name] = {**getattr(settings, name), **value}
    return added

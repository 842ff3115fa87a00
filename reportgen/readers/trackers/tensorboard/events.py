"""One event file of TensorBoard: checksummed records, each of which holds an event."""

import math
import re
import struct
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any

import google_crc32c
import numpy as np
from google.protobuf.message import DecodeError

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome, Source
from reportgen.readers.trackers.tensorboard.messages import message_classes

_HEADER, _CHECKSUM = struct.Struct("<QI"), struct.Struct("<I")
_SESSION_START = 1
# Success says nothing, since most writers record it with the hyperparameters, even before the first step.
_SESSION_OUTCOMES = {2: Outcome.FAILED, 3: Outcome.UNFINISHED}
_HALF, _BFLOAT16 = 19, 14
# For each of TensorFlow's types of number, the field that lists such numbers and their layout as bytes.
_NUMBER_TYPES = {
    1: ("float_val", "<f"),
    2: ("double_val", "<d"),
    3: ("int_val", "<i"),
    4: ("int_val", "<B"),
    5: ("int_val", "<h"),
    6: ("int_val", "<b"),
    9: ("int64_val", "<q"),
    10: ("bool_val", "<?"),
    _BFLOAT16: ("half_val", "<H"),
    17: ("int_val", "<H"),
    _HALF: ("half_val", "<H"),
    22: ("uint32_val", "<I"),
    23: ("uint64_val", "<Q"),
}
_FLOAT = struct.Struct("<f")
_FLOATS = {1: _FLOAT, 2: struct.Struct("<d")}
_TABLE_TAGS = (b"hyperparameters", b"hyperparameters/text_summary")
_TABLE_ROW = re.compile(r"^\|([^|\n]+)\|(.*)\|$", re.MULTILINE)

_Place = tuple[int, int, Callable[[bytes, int], tuple[Any, ...]]]
"""Where a number starts and ends, and the function that unpacks it."""


@dataclass(frozen=True, kw_only=True)
class Session:
    """The scalars from one start of a job to the next: for each tag, rows of step, value and clock time.

    `restart` is the step from which the job declared earlier records void.
    """

    restart: int | None
    scalars: dict[str, np.ndarray]


@dataclass(frozen=True, kw_only=True)
class EventFile:
    """`opened` is the clock time of its first event. `closes_hparams` is true where it says how their session ended."""

    opened: float
    sessions: list[Session]
    parameters: dict[str, str]
    outcome: Outcome | None
    closes_hparams: bool
    is_cut: bool

    @property
    def tags(self) -> set[str]:
        return {tag for session in self.sessions for tag in session.scalars}


class _LastRecordLost(Exception):
    """The file ends within a record, or with one that is damaged."""


def read_event_file(source: Source) -> EventFile:
    collector, is_cut = _Collector(), False
    with source.path.open("rb") as file:
        try:
            collector.collect(_records(file, source))
        except _LastRecordLost:
            is_cut = True
        except DecodeError:
            raise _damage_error(source, file.tell()) from None
    sessions = [
        Session(restart=restart, scalars={_text(tag): np.frombuffer(row).reshape(-1, 3) for tag, row in rows.items()})
        for restart, rows in collector.sessions
    ]
    return EventFile(
        opened=collector.opened,
        sessions=sessions,
        parameters=collector.parameters,
        outcome=_SESSION_OUTCOMES.get(collector.end_status or 0),
        closes_hparams=collector.end_status is not None,
        is_cut=is_cut,
    )


def _records(file: IO[bytes], source: Source) -> Iterator[bytes]:
    """A record is its length, the checksum of that, its content, and the checksum of that."""
    lengths: dict[bytes, int] = {}  # Few headers differ, so each is checked once.
    file_size = source.path.stat().st_size
    read, as_bytes = file.read, _CHECKSUM.pack
    while header := read(_HEADER.size):
        if (length := lengths.get(header)) is None:
            if len(header) < _HEADER.size:
                raise _LastRecordLost
            length, checksum = _HEADER.unpack(header)
            if checksum != _masked_checksum(header[:8]):
                raise _loss_or_damage(file, source)
            lengths[header] = length = min(length, file_size)
        content = read(length)
        if read(_CHECKSUM.size) != as_bytes(_masked_checksum(content)):
            raise _loss_or_damage(file, source)
        yield content


def _masked_checksum(content: bytes) -> int:
    crc = google_crc32c.value(content)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def _loss_or_damage(file: IO[bytes], source: Source) -> Exception:
    """A bad record is the last if nothing follows but the zeros that a crash can leave."""
    position = file.tell()
    while block := file.read(1 << 16):
        if block.strip(b"\0"):
            return _damage_error(source, position)
    return _LastRecordLost()


def _damage_error(source: Source, position: int) -> ReportgenError:
    remedy = "Copy the file again, or leave its run out with --exclude."
    return ReportgenError(f"This event file is damaged just before byte {position:,}.", remedy, source.shown)


def _new_rows() -> defaultdict[bytes, array]:
    return defaultdict(lambda: array("d"))


@dataclass
class _Collector:
    """What the events of a file have said so far. Only the first value of a tag need name its plugin."""

    opened: float = 0
    sessions: list[tuple[int | None, defaultdict[bytes, array]]] = field(default_factory=lambda: [(None, _new_rows())])
    plugins: dict[bytes, bytes] = field(default_factory=dict)
    # By a summary's length and the place of its number, the tag for all its other bytes.
    known_forms: defaultdict[int, dict[_Place, dict[bytes, bytes]]] = field(default_factory=lambda: defaultdict(dict))
    parameters: dict[str, str] = field(default_factory=dict)
    end_status: int | None = None

    def collect(self, records: Iterator[bytes]) -> None:
        events, rows = map(message_classes()["Event"].FromString, records), self.sessions[-1][1]
        if (first := next(events, None)) is None:
            return
        self.opened = first.wall_time
        for event in chain([first], events):
            summary = event.summary
            for (start, end, unpack), tags in self.known_forms[len(summary)].items():
                if tag := tags.get(summary[:start] + summary[end:]):
                    rows[tag].fromlist([event.step, unpack(summary, start)[0], event.wall_time])
                    break
            else:
                for tag, number in self._take_summary(summary):
                    rows[tag].fromlist([event.step, number, event.wall_time])
                if not summary and event.session_log.status == _SESSION_START:
                    self.sessions.append((event.step, rows := _new_rows()))

    def _take_summary(self, summary: bytes) -> Iterator[tuple[bytes, float]]:
        # A slice is much quicker to go through than the container itself.
        values = message_classes()["Summary"].FromString(summary).value[:]
        for value in values:
            is_simple = value.HasField("simple_value")
            if (number := value.simple_value if is_simple else self._take_tensor(value)) is not None:
                yield value.tag, number
                if len(values) == 1 and (layout := _FLOAT if is_simple else _FLOATS.get(value.tensor.dtype)):
                    self._learn_form(summary, value.tag, number, layout)

    def _learn_form(self, summary: bytes, tag: bytes, number: float, layout: struct.Struct) -> None:
        """The summaries of a tag mostly differ only in the bytes of their number, so the later ones need no parsing."""
        if number == 0 or math.isnan(number):  # Their bytes need not be there.
            return
        start = summary.find(layout.pack(number))
        if start >= 0 and start == summary.rfind(layout.pack(number)):
            end = start + layout.size
            tags = self.known_forms[len(summary)].setdefault((start, end, layout.unpack_from), {})
            tags[summary[:start] + summary[end:]] = tag

    def _take_tensor(self, value: Any) -> float | None:
        """The number that a value holds, if it is a scalar. Hyperparameters are kept aside."""
        if (plugin := self.plugins.get(value.tag)) is None:
            plugin = self.plugins[value.tag] = value.metadata.plugin_data.plugin_name
        if plugin in (b"scalars", b""):
            return _only_number(value.tensor)
        if plugin == b"hparams":
            self._take_hparams(message_classes()["HParams"].FromString(value.metadata.plugin_data.content))
        elif value.tag in _TABLE_TAGS:
            table = _text(b"".join(value.tensor.string_val))
            if table.startswith("|param|value|\n"):  # As CleanRL writes it.
                self.parameters |= dict(_TABLE_ROW.findall(table)[2:])
        return None

    def _take_hparams(self, hparams: Any) -> None:
        for entry in hparams.session_start_info.hparams:
            for _, setting in entry.value.ListFields():
                self.parameters[_text(entry.key)] = _hparam_text(setting)
        if hparams.HasField("session_end_info"):
            self.end_status = hparams.session_end_info.status


def _only_number(tensor: Any) -> float | None:
    if tensor.dtype not in _NUMBER_TYPES or math.prod([each.size for each in tensor.tensor_shape.dim[:]]) != 1:
        return None
    listed_in, layout = _NUMBER_TYPES[tensor.dtype]
    if len(content := tensor.tensor_content) == struct.calcsize(layout):
        (number,) = struct.unpack(layout, content)
    elif content:
        raise DecodeError
    else:
        number = next(iter(getattr(tensor, listed_in)), 0)  # Zeros may be left out.
    if tensor.dtype == _HALF:
        return struct.unpack("<e", struct.pack("<H", number & 0xFFFF))[0]
    if tensor.dtype == _BFLOAT16:
        return struct.unpack("<f", struct.pack("<HH", 0, number & 0xFFFF))[0]
    return number


def _hparam_text(setting: bytes | bool | float) -> str:
    """The plugin stores every number as a float, so the seed 3 comes as 3.0."""
    return _text(setting) if isinstance(setting, bytes) else repr(setting).removesuffix(".0")


def _text(content: bytes) -> str:
    return content.decode(errors="replace")

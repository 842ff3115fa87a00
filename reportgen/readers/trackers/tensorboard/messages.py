"""The few fields of TensorBoard's protocol buffers that hold scalars and hyperparameters.

The numbers are those of `tensorboard/compat/proto` and `tensorboard/plugins/hparams`. All other fields are skipped.
"""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# For each field its number and its type. A list marks a repeated field. Text is taken as bytes, valid or not.
_MESSAGES: dict[str, dict[str, tuple[int, str | list[str]]]] = {
    "Event": {
        "wall_time": (1, "double"),
        "step": (2, "int64"),
        "summary": (5, "bytes"),  # A Summary, which is parsed only if it is unlike the earlier ones.
        "session_log": (7, "SessionLog"),
    },
    "SessionLog": {"status": (1, "int32")},
    "Summary": {"value": (1, ["Value"])},
    "Value": {"tag": (1, "bytes"), "simple_value": (2, "float"), "tensor": (8, "Tensor"), "metadata": (9, "Metadata")},
    "Metadata": {"plugin_data": (1, "PluginData")},
    "PluginData": {"plugin_name": (1, "bytes"), "content": (2, "bytes")},
    "Tensor": {
        "dtype": (1, "int32"),
        "tensor_shape": (2, "Shape"),
        "tensor_content": (4, "bytes"),
        "float_val": (5, ["float"]),
        "double_val": (6, ["double"]),
        "int_val": (7, ["int32"]),
        "string_val": (8, ["bytes"]),
        "int64_val": (10, ["int64"]),
        "bool_val": (11, ["bool"]),
        "half_val": (13, ["int32"]),
        "uint32_val": (16, ["uint32"]),
        "uint64_val": (17, ["uint64"]),
    },
    "Shape": {"dim": (2, ["Dimension"])},
    "Dimension": {"size": (1, "int64")},
    "HParams": {"session_start_info": (3, "SessionStart"), "session_end_info": (4, "SessionEnd")},
    "SessionStart": {"hparams": (1, ["HParam"])},
    "SessionEnd": {"status": (1, "int32")},
    "HParam": {"key": (1, "bytes"), "value": (2, "HParamValue")},
    "HParamValue": {"number_value": (2, "double"), "string_value": (3, "bytes"), "bool_value": (4, "bool")},
}


@cache
def message_classes() -> dict[str, Any]:
    """The classes by name. They have a pool of their own, so they cannot clash with a TensorBoard in the process."""
    field_kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="events.proto", syntax="proto2")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for field_name, (number, declared) in fields.items():
            kind = declared[0] if isinstance(declared, list) else declared
            label = field_kinds.LABEL_REPEATED if isinstance(declared, list) else field_kinds.LABEL_OPTIONAL
            field = message.field.add(name=field_name, number=number, label=label)
            if kind in _MESSAGES:
                field.type, field.type_name = field_kinds.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = field_kinds.Type.Value(f"TYPE_{kind.upper()}")
    return message_factory.GetMessages([file], pool=descriptor_pool.DescriptorPool())

"""Reading a pickle that holds data alone, so that a stranger's model can't run code."""

import io
import pickle
import pickletools
from typing import Any, NoReturn

from actionrec.errors import FormatError
from actionrec.files import PathLike

MAX_VALUES = 2_000_000
# Only what builds dicts, lists, strings and numbers: nothing that imports or calls.
_DATA_OPCODES = frozenset({
    "PROTO", "FRAME", "STOP", "MARK", "MEMOIZE", "BINGET", "LONG_BINGET", "NONE", "NEWTRUE", "NEWFALSE",
    "BININT", "BININT1", "BININT2", "LONG1", "BINFLOAT", "SHORT_BINUNICODE", "BINUNICODE", "SHORT_BINBYTES",
    "BINBYTES", "EMPTY_LIST", "APPEND", "APPENDS", "EMPTY_DICT", "SETITEM", "SETITEMS",
})  # fmt: skip


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("it refers to code")


def unpickle(data: bytes, path: PathLike) -> Any:
    # A list or dict that is used twice could make a small file expand without end.
    is_container: list[bool] = []
    previous = ""
    for number, (opcode, argument, _) in enumerate(pickletools.genops(data)):
        shared = opcode.name.endswith("BINGET") and is_container[argument or 0]
        if opcode.name not in _DATA_OPCODES or shared or number > MAX_VALUES:
            raise FormatError(
                f"{path} is not an actionrec model, and was not run; make one with 'actionrec train'"
            )
        if opcode.name == "MEMOIZE":
            is_container.append(not previous.endswith(("UNICODE", "BYTES")))
        previous = previous if opcode.name == "FRAME" else opcode.name
    return _DataUnpickler(io.BytesIO(data)).load()

"""YAML that people type, read into pydantic models. An error names the line, the key and the cause."""

import difflib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from skittish.errors import SkittishError, unknown_name
from skittish.formats.files import check_input, naming

MAX_YAML_BYTES = 2**20
MAX_YAML_VALUES = 500_000  # with aliases expanded
MAX_YAML_DEPTH = 32

Key = str | int  # of a mapping or a list
Model = TypeVar("Model", bound=BaseModel)

_AMERICAN = {"neighbors": "neighbours", "meters": "metres"}
_SCALARS = {  # any other is text
    "null": "|~|null|Null|NULL",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?\d(_?\d)*|0x[\da-fA-F]+|0o[0-7]+",
    "float": r"[-+]?((\d(_?\d)*(\.\d*)?|\.\d+)([eE][-+]?\d+)?|\.(inf|Inf|INF))|\.(nan|NaN|NAN)",
    "merge": "<<",
}
_EXPECTED = {  # by the first word of pydantic's type of error
    "int": "expected a whole number",
    "float": "expected a number",
    "bool": "expected true or false",
    **dict.fromkeys(("list", "tuple"), "expected a list, as in [a, b]"),
    **dict.fromkeys(("model", "dict"), "expected keys and values, as in {key: value}"),
}


def tidy(word: object) -> Any:
    """A key or keyword as we spell it: "Cell-Size " is `cell_size`."""
    if not isinstance(word, str):
        return word
    word = re.sub(r"[\s-]+", "_", word.strip().lower())
    return _AMERICAN.get(word, word)


Keyword = Annotated[str, BeforeValidator(tidy)]


class _BadKeyError(ValueError):
    def __init__(self, key: Key, message: object) -> None:
        super().__init__(str(message))
        self.key = key


class Document(BaseModel):
    """A mapping whose keys may be typed in any case. An unknown key is refused, with the nearest valid one.

    With `extra="ignore"`, it is refused only if it looks like a misspelling of one that is absent.
    Validators raise ValueError.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        absent = set(known) - set(map(tidy, given))
        is_strict = cls.model_config["extra"] == "forbid"
        tidied = {}
        for written, value in given.items():
            if (key := tidy(str(written))) in tidied:
                raise _BadKeyError(written, f"the key {key!r} is given twice")
            if key not in known and (is_strict or difflib.get_close_matches(key, absent, cutoff=0.7)):
                raise _BadKeyError(written, unknown_name("key", written, known))
            tidied[key] = value
        return tidied


class _Loader(yaml.CSafeLoader):
    """libyaml, which is five to eight times as quick here as a parser in Python, with the scalars of YAML 1.2.

    In PyYAML's own 1.1, `5e-2` is text, `010` is 8, `no` is false, and a name can turn into a date.
    """


def _integer(_: _Loader, node: ScalarNode) -> int:
    return int(node.value, 0 if node.value.startswith(("0x", "0o")) else 10)


_Loader.add_constructor("tag:yaml.org,2002:int", _integer)
_Loader.yaml_implicit_resolvers = {}
for _tag, _pattern in _SCALARS.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(rf"({_pattern})\Z", re.ASCII), None)


class Source:
    """A YAML file's data, and the line that each part came from. Use it inside `naming(path)`."""

    def __init__(self, path: Path) -> None:
        check_input(path, MAX_YAML_BYTES)
        # YAML forbids the tabs and no-break spaces that editors and web pages leave behind.
        text = path.read_text(encoding="utf-8-sig").expandtabs(2).replace("\xa0", " ")
        text = re.sub(r"\A%YAML:", "#", text)  # as OpenCV begins a file
        try:
            _check_depth(text)
            self._root = (loader := _Loader(text)).get_single_node()
            _check_nodes(self._root)
            data = self._root and loader.construct_document(self._root)
        except yaml.MarkedYAMLError as error:
            raise SkittishError(_syntax_message(error)) from None
        except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise SkittishError(f"this is not valid YAML: {str(error).splitlines()[0]:.200}") from None
        if not isinstance(data, dict):
            raise SkittishError("expected lines of the form `key: value`, with a space after the colon")
        self.data: dict[Any, Any] = data
        self.keys = set(map(tidy, data))

    def validate(self, model: type[Model]) -> Model:
        """The data as a `model`. Raises about the first fault."""
        try:
            return model.model_validate(self.data)
        except ValidationError as errors:
            # Of the ways to read a union, the one that got furthest is the one that was meant.
            faults = errors.errors()
            fault = max((each for each in faults if each["loc"][:1] == faults[0]["loc"][:1]), key=self._depth)
        keys, cause = fault["loc"], fault.get("ctx", {}).get("error")
        if isinstance(cause, _BadKeyError):
            raise SkittishError(f"line {self.line(*keys, cause.key)}: {cause}")
        if fault["type"] == "missing" and isinstance(keys[-1], str):
            cause = f"the key {keys[-1]!r} is missing"
        with self.at(*keys):
            raise SkittishError(str(cause or _complaint(fault)))

    @contextmanager
    def at(self, *keys: Key) -> Iterator[None]:
        """Put the line and name of an entry, such as `("opponents", 0, "at")`, before any input error."""
        try:
            yield
        except SkittishError:
            line, found = self._find(keys)
            if not found:
                raise
            names = [key for key in found if isinstance(key, str)]
            with naming(f"line {line}, {'.'.join(names)}"):
                raise

    def line(self, *keys: Key) -> int:
        """Where an entry begins."""
        return self._find(keys)[0]

    def _depth(self, fault: Any) -> tuple[int, bool]:
        return len(self._find(fault["loc"])[1]), not fault["type"].endswith("_type")

    def _find(self, keys: tuple[Key, ...]) -> tuple[int, list[Key]]:
        """The line that `keys` lead to, and those of them that are in the file; pydantic adds others of its own."""
        node, line, found = self._root, 0, []
        for key in keys:
            entries = {}
            if isinstance(node, MappingNode):
                entries = {tidy(str(name.value)): (name, value) for name, value in node.value}
            elif isinstance(node, SequenceNode):
                entries = {str(i): (item, item) for i, item in enumerate(node.value)}
            if entry := entries.get(tidy(str(key))):
                line, node = entry[0].start_mark.line, entry[1]
                found.append(key)
        return line + 1, found


def _check_depth(text: str) -> None:
    """Nodes are built by recursion in C, which would overflow the stack."""
    depth = 0
    for event in iter(_Loader(text).get_event, None):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_YAML_DEPTH:
            raise SkittishError("it is nested too deeply")


def _check_nodes(root: Node | None) -> None:
    """Refuse a repeated key, and aliases that expand enormously or for ever, before anything expands them."""
    nodes = [root]
    for node in nodes:
        if isinstance(node, MappingNode):
            seen: dict[str, Node] = {}
            for key, value in node.value:
                if isinstance(key, ScalarNode) and seen.setdefault(key.value, key) is not key:
                    raise SkittishError(f"line {key.start_mark.line + 1}: the key {key.value!r:.60} is given twice")
                nodes += key, value
        elif isinstance(node, SequenceNode):
            nodes += node.value
        if len(nodes) > MAX_YAML_VALUES:
            raise SkittishError(f"with its aliases expanded, it is over the limit of {MAX_YAML_VALUES:,} values")


def _syntax_message(error: yaml.MarkedYAMLError) -> str:
    line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
    begun = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
    return f"{line}this is not valid YAML: {error.problem:.200}{begun}"


def _complaint(fault: Any) -> str:
    if fault["type"] == "too_long":
        return f"it may have at most {fault['ctx']['max_length']:,} items"
    expected = _EXPECTED.get(fault["type"].split("_")[0]) or fault["msg"].replace("Input should be", "expected")
    return f"{expected}, but it is empty" if fault["input"] is None else f"{expected}, not {fault['input']!r:.60}"

"""An unpacked LeRobot wheel, read as syntax trees. Nothing in it is imported or run."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class UnreadableError(Exception):
    """Only running the code would tell."""


@dataclass(frozen=True)
class Definition:
    """A class or a value, with the module whose names it uses."""

    module: str
    node: ast.AST


@dataclass(frozen=True)
class Field:
    module: str
    annotation: ast.expr
    default: ast.expr | None


class Wheel:
    def __init__(self, folder: Path) -> None:
        info = next(folder.glob("lerobot-*.dist-info"))
        self.version = info.name.removeprefix("lerobot-").removesuffix(".dist-info")
        self.classes: list[Definition] = []
        self._own: dict[tuple[str, str], ast.AST] = {}
        self._fields: dict[Definition, dict[str, Field]] = {}
        self._imported: dict[tuple[str, str], tuple[str, str]] = {}
        for file in sorted(folder.glob("lerobot/**/*.py")):
            self._index(file.relative_to(folder), ast.parse(file.read_bytes()))

    def _index(self, file: Path, tree: ast.Module) -> None:
        package = list(file.parent.parts)
        module = ".".join(package if file.stem == "__init__" else [*package, file.stem])
        for statement in tree.body:
            if isinstance(statement, ast.ClassDef):
                self._own[module, statement.name] = statement
                self.classes.append(Definition(module, statement))
            elif isinstance(statement, ast.Assign):
                self._own[module, ast.unparse(statement.targets[0])] = statement.value
            elif isinstance(statement, ast.AnnAssign) and statement.value:
                self._own[module, ast.unparse(statement.target)] = statement.value
            elif isinstance(statement, ast.ImportFrom):
                origin = package[: len(package) - statement.level + 1] if statement.level else []
                if statement.module:
                    origin = [*origin, statement.module]
                for alias in statement.names:
                    self._imported[module, alias.asname or alias.name] = (".".join(origin), alias.name)

    def resolve(self, module: str, name: str) -> Definition | None:
        place = (module, name)
        for _ in range(16):
            if place in self._own:
                return Definition(place[0], self._own[place])
            if place not in self._imported:
                break
            place = self._imported[place]
        return None

    def lineage(self, owner: Definition) -> Iterator[tuple[str, ast.ClassDef]]:
        """The class, then its ancestors."""
        if isinstance(owner.node, ast.ClassDef):
            yield owner.module, owner.node
            for base in owner.node.bases:
                parent = self.resolve(owner.module, ast.unparse(base))
                if parent:
                    yield from self.lineage(parent)

    def fields(self, owner: Definition) -> dict[str, Field]:
        """The fields of a dataclass, the inherited ones first."""
        if owner in self._fields:
            return self._fields[owner]
        fields = self._fields[owner] = {}
        for module, node in reversed(list(self.lineage(owner))):
            if not any("dataclass" in ast.unparse(decorator) for decorator in node.decorator_list):
                continue
            for statement in node.body:
                if isinstance(statement, ast.AnnAssign) and "ClassVar" not in ast.unparse(statement.annotation):
                    fields[ast.unparse(statement.target)] = Field(module, statement.annotation, statement.value)
        return fields

    def methods(self, owner: Definition, name: str) -> list[tuple[str, ast.FunctionDef]]:
        """A method, then those that it overrides."""
        return [
            (module, statement)
            for module, node in self.lineage(owner)
            for statement in node.body
            if isinstance(statement, ast.FunctionDef) and statement.name == name
        ]

    def enum_members(self, owner: Definition) -> dict[str, Any]:
        node = owner.node
        if not isinstance(node, ast.ClassDef) or not any("Enum" in ast.unparse(base) for base in node.bases):
            return {}
        assignments = [statement for statement in node.body if isinstance(statement, ast.Assign)]
        return {ast.unparse(one.targets[0]): self.value(owner.module, one.value) for one in assignments}

    def value(self, module: str, node: ast.AST) -> Any:
        """A constant, as it would stand in JSON."""
        if isinstance(node, ast.Constant) and isinstance(node.value, bool | int | float | str | None):
            return node.value
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            return [self.value(module, item) for item in node.elts]
        if isinstance(node, ast.Dict) and None not in node.keys:
            pairs = zip(node.keys, node.values, strict=True)
            return {str(self.value(module, key)): self.value(module, item) for key, item in pairs if key}
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return -self.value(module, node.operand)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            return self.value(module, node.left) * self.value(module, node.right)
        if isinstance(node, ast.Name) and (found := self.resolve(module, node.id)):
            return self.value(found.module, found.node)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            if node.value.id == "torch":
                return node.attr
            owner = self.resolve(module, node.value.id)
            if owner and node.attr in (members := self.enum_members(owner)):
                return members[node.attr]
        raise UnreadableError

    def registered(self, registry: str) -> dict[str, Definition]:
        """The classes that a decorator such as `PreTrainedConfig.register_subclass` names."""
        found = {}
        for definition in self.classes:
            assert isinstance(definition.node, ast.ClassDef)
            for call in definition.node.decorator_list:
                if isinstance(call, ast.Call) and ast.unparse(call.func) == registry:
                    names = [*call.args, *(word.value for word in call.keywords if word.arg == "name")]
                    found[self.value(definition.module, names[0]) if names else definition.node.name] = definition
        return dict(sorted(found.items()))

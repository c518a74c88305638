"""The conditions under which a config's own checks raise, as expressions that Trainscope can evaluate.

An expression is `["field", path]`, `["value", constant]`, `["?"]` for what cannot be told, or an operator followed
by its operands.
"""

import ast
from dataclasses import dataclass, field, replace
from typing import Any

from source import Definition, UnreadableError, Wheel

Expression = list[Any]
UNTOLD: Expression = ["?"]
OPERATORS: dict[type[ast.AST], str] = {
    ast.Eq: "==",
    ast.Is: "==",
    ast.NotEq: "!=",
    ast.IsNot: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Mod: "%",
    ast.Pow: "**",
}
# Sections of a training config that its checks load again from the same file.
RELOADED = ("policy", "reward_model")


@dataclass(frozen=True)
class Scope:
    """Inside a method of the config that lies at `path`."""

    owner: Definition
    module: str
    path: str = ""
    variables: dict[str, Expression] = field(default_factory=dict)


def joined(operator: str, operands: list[Expression]) -> Expression:
    """`and` or `or`, without the operands that are settled."""
    decisive = operator == "or"
    kept: list[Expression] = []
    for operand in operands:
        if operand[0] == operator:
            kept += operand[1:]
        elif operand[0] != "value":
            kept.append(operand)
        elif bool(operand[1]) == decisive:
            return ["value", decisive]
    if not kept:
        return ["value", not decisive]
    return kept[0] if len(kept) == 1 else [operator, *kept]


def negated(operand: Expression) -> Expression:
    if operand[0] == "value":
        return ["value", not operand[1]]
    return operand[1] if operand[0] == "not" else ["not", operand]


def can_be(outcome: bool, expression: Expression) -> bool:
    """Whether some config makes it surely true, or surely false."""
    operator, *operands = expression
    if operator == "value":
        return bool(operands[0]) == outcome
    if operator == "not":
        return can_be(not outcome, operands[0])
    if operator in ("and", "or"):
        needs_all = (operator == "and") == outcome
        return (all if needs_all else any)(can_be(outcome, operand) for operand in operands)
    return "'?'" not in str(expression)


class Refusals:
    """Follows a method through its branches and the methods that it calls, and notes the way to each `raise`."""

    def __init__(self, wheel: Wheel, settled: dict[str, Any]) -> None:
        self.wheel = wheel
        self.settled = settled
        self.found: list[Expression] = []
        self.overwritten: set[str] = set()

    def of_method(self, owner: Definition, name: str, guards: list[Expression], level: int = 0) -> None:
        methods = self.wheel.methods(owner, name)
        if level < len(methods):
            module, method = methods[level]
            self.of_block(method.body, Scope(owner, module), guards, level)

    def of_block(self, block: list[ast.stmt], scope: Scope, guards: list[Expression], level: int) -> None:
        for statement in block:
            if isinstance(statement, ast.Raise):
                condition = joined("and", guards)
                if condition[0] != "value" and can_be(True, condition) and condition not in self.found:
                    self.found.append(condition)
                return
            if isinstance(statement, ast.If):
                test = self.expression(statement.test, scope)
                self.of_block(statement.body, replace(scope, variables=dict(scope.variables)), [*guards, test], level)
                otherwise = [*guards, negated(test)]
                self.of_block(statement.orelse, replace(scope, variables=dict(scope.variables)), otherwise, level)
            elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
                holder, _, name = ast.unparse(statement.value.func).rpartition(".")
                if holder == "super()":
                    self.of_method(scope.owner, name, guards, level + 1)
                elif holder == "self" and not statement.value.args:
                    self.of_method(scope.owner, name, guards)
            self.note_assignments(statement, scope)
            if any(isinstance(node, ast.Return) for node in ast.walk(statement)):
                return

    def note_assignments(self, statement: ast.stmt, scope: Scope) -> None:
        """What the checks set themselves no longer has the file's value."""
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            scope.variables[statement.targets[0].id] = self.expression(statement.value, scope)
            return
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                scope.variables[node.id] = UNTOLD
            elif isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
                path = ast.unparse(node).removeprefix("self.").partition("[")[0]
                if path not in RELOADED:
                    self.overwritten.add(path)

    def expression(self, node: ast.expr, scope: Scope) -> Expression:
        if isinstance(node, ast.Name) and node.id in scope.variables:
            return scope.variables[node.id]
        try:
            return ["value", self.wheel.value(scope.module, node)]
        except UnreadableError:
            pass
        if isinstance(node, ast.BoolOp):
            operands = [self.expression(value, scope) for value in node.values]
            return joined("and" if isinstance(node.op, ast.And) else "or", operands)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return negated(self.expression(node.operand, scope))
        if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
            return [OPERATORS[type(node.op)], self.expression(node.left, scope), self.expression(node.right, scope)]
        if isinstance(node, ast.Compare):
            sides = [self.expression(side, scope) for side in (node.left, *node.comparators)]
            return joined("and", [[OPERATORS[type(op)], *sides[at : at + 2]] for at, op in enumerate(node.ops)])
        if isinstance(node, ast.Subscript):
            return ["at", self.expression(node.value, scope), self.expression(node.slice, scope)]
        if isinstance(node, ast.Attribute):
            return self.attribute(node.value, node.attr, scope)
        if isinstance(node, ast.Call):
            return self.call(node, scope)
        return UNTOLD

    def call(self, node: ast.Call, scope: Scope) -> Expression:
        function, arguments = ast.unparse(node.func), node.args
        if function == "len":
            return ["len", self.expression(arguments[0], scope)]
        if function in ("getattr", "hasattr") and isinstance(arguments[1], ast.Constant):
            read = self.attribute(arguments[0], str(arguments[1].value), scope)
            # A field that a config lacks cannot be told, which ends the condition just as well.
            return ["value", True] if function == "hasattr" and read[0] == "field" else read
        if isinstance(node.func, ast.Attribute) and node.func.attr == "startswith":
            return ["startswith", self.expression(node.func.value, scope), self.expression(arguments[0], scope)]
        if function.startswith("self."):
            return self.result(scope, function.removeprefix("self."), [self.expression(a, scope) for a in arguments])
        return UNTOLD

    def attribute(self, holder: ast.expr, name: str, scope: Scope) -> Expression:
        if ast.unparse(holder) == "self":
            return self.member(scope, "policy" if name == "trainable_config" else name)
        outer = self.expression(holder, scope)
        if outer[0] != "field":
            return UNTOLD
        inner = self.section(scope, outer[1].removeprefix(scope.path))
        return self.member(inner, name) if inner else UNTOLD

    def section(self, scope: Scope, path: str) -> Scope | None:
        for name in path.split("."):
            declared = self.wheel.fields(scope.owner).get(name)
            if declared is None:
                return None
            owner = self.wheel.resolve(declared.module, ast.unparse(declared.annotation).removesuffix(" | None"))
            if owner is None:
                return None
            scope = Scope(owner, owner.module, f"{scope.path}{name}.")
        return scope

    def member(self, scope: Scope, name: str) -> Expression:
        """A field, or a property."""
        path = scope.path + name
        if path in self.settled:
            return ["value", self.settled[path]]
        if name in self.wheel.fields(scope.owner):
            return UNTOLD if path in self.overwritten else ["field", path]
        return self.result(scope, name, [])

    def result(self, scope: Scope, name: str, arguments: list[Expression]) -> Expression:
        """What a method gives, if it is one expression."""
        for module, method in self.wheel.methods(scope.owner, name)[:1]:
            parameters = [parameter.arg for parameter in method.args.args if parameter.arg != "self"]
            variables = dict(zip(parameters, arguments, strict=False))
            body = method.body[1:] if ast.get_docstring(method) else method.body
            if len(body) == 1 and isinstance(body[0], ast.Return) and body[0].value:
                return self.expression(body[0].value, Scope(scope.owner, module, scope.path, variables))
        return UNTOLD

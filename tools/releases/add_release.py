#!/usr/bin/env python3
"""Add releases of LeRobot to assets/lerobot/releases.json, or write them anew.

Each argument is an unpacked wheel. It needs Python 3.12, as LeRobot's source does.
"""

import argparse
import ast
import json
import re
from pathlib import Path
from typing import Any

from conditions import Expression, Refusals, Scope
from source import Definition, Field, UnreadableError, Wheel

TABLE = Path(__file__).resolve().parents[2] / "assets/lerobot/releases.json"
PARTS = ("fields", "refusals", "classes", "releases")
# The classes whose subclasses a config chooses by its `type`, and our name for each family.
FAMILIES = {
    "PreTrainedConfig": "policy",
    "RewardModelConfig": "reward_model",
    "OptimizerConfig": "optimizer",
    "LRSchedulerConfig": "scheduler",
    "EnvConfig": "env",
    "EMAConfig": "ema",
}
# A container image is no setting of a run, and its address would only grow stale here.
IMAGE_ADDRESS = re.compile(r"\S+\.\w+/\S+:\S+")
# What raises only when the model is built or run, and so stands in no config's checks.
REFUSED_BY_MODELS = {
    "act": [
        "self.n_heads < 1",
        "self.dim_model % self.n_heads != 0",
        "self.feedforward_activation not in ('relu', 'gelu', 'glu')",
        "not 0 <= self.dropout <= 1",
        "self.n_action_steps < 1",
    ],
    "diffusion": [
        "self.n_action_steps < 1",
        "self.n_obs_steps < 1",
        "self.num_inference_steps is not None and not 0 < self.num_inference_steps <= self.num_train_timesteps",
    ],
    "smolvla": ["self.n_action_steps < 1", "self.num_steps < 1"],
    "pi0": ["self.n_action_steps < 1"],
    "pi05": ["self.n_action_steps < 1"],
}
REFUSED_BY_TRAINING = ["self.batch_size < 1", "self.num_workers < 0"]
REFUSED_DEVICE = "self.device and not self.device.startswith('cuda') and self.device not in ('cpu', 'mps', 'xpu')"
REFUSED_DEVICE_IN_0_3 = "self.device and self.device not in ('cuda', 'cpu', 'mps')"


class Writer:
    """Describes one release. Fields, refusals and classes stand once in the table, and are named by their place."""

    def __init__(self, wheel: Wheel, table: dict[str, list[Any]]) -> None:
        self.wheel = wheel
        self.table = table
        self.places = {(part, json.dumps(row)): at for part, rows in table.items() for at, row in enumerate(rows)}

    def place(self, part: str, row: Any) -> int:
        key = (part, json.dumps(row))
        if key not in self.places:
            self.places[key] = len(self.table[part])
            self.table[part].append(row)
        return self.places[key]

    def release(self) -> dict[str, Any]:
        train = self.wheel.resolve("lerobot.configs.train", "TrainPipelineConfig")
        if train is None:
            raise SystemExit(f"{self.wheel.version} has no TrainPipelineConfig")
        device = REFUSED_DEVICE_IN_0_3 if self.wheel.version.startswith("0.3.") else REFUSED_DEVICE
        families: dict[str, dict[str, int]] = {}
        for base, family in FAMILIES.items():
            families[family] = {}
            for name, owner in self.wheel.registered(f"{base}.register_subclass").items():
                more = [device, *REFUSED_BY_MODELS.get(name, [])] if family == "policy" else []
                families[family][name] = self.config(owner, "__post_init__", more)
        steps = self.wheel.registered("ProcessorStepRegistry.register")
        return {
            "version": self.wheel.version,
            "train": self.config(train, "validate", REFUSED_BY_TRAINING),
            "families": families,
            "steps": {name: self.step_settings(owner) for name, owner in steps.items()},
        }

    def config(self, owner: Definition, checks: str, more: list[str]) -> int:
        fields = [self.place("fields", [name, *self.field(one)]) for name, one in self.wheel.fields(owner).items()]
        refusals = [self.place("refusals", refusal) for refusal in self.refusals(owner, checks, more)]
        return self.place("classes", [fields, refusals])

    def refusals(self, owner: Definition, checks: str, more: list[str]) -> list[Expression]:
        # A saved training config is only ever validated for a resume.
        settled = {"resume": True} if checks == "validate" else {}
        own, added = Refusals(self.wheel, settled), Refusals(self.wheel, settled)
        own.of_method(owner, checks, [])
        scope = Scope(owner, owner.module)
        return own.found + [added.expression(ast.parse(text, mode="eval").body, scope) for text in more]

    def field(self, field: Field) -> list[Any]:
        """The type, and the default where it is a constant."""
        kind, default = self.type_of(field.module, field.annotation), field.default
        if isinstance(default, ast.Call) and ast.unparse(default.func).endswith("field"):
            options = {word.arg: word.value for word in default.keywords}
            factory = options.get("default_factory")
            if isinstance(factory, ast.Name) and factory.id in ("dict", "list"):
                return [kind, {} if factory.id == "dict" else []]
            default = factory.body if isinstance(factory, ast.Lambda) else options.get("default")
        try:
            if default is None:
                return [kind]
            value = self.wheel.value(field.module, default)
        except UnreadableError:
            return [kind]
        return [kind] if IMAGE_ADDRESS.fullmatch(str(value)) else [kind, value]

    def type_of(self, module: str, annotation: ast.expr) -> Any:
        name = ast.unparse(annotation)
        if name in ("int", "float", "bool"):
            return name
        if isinstance(annotation, ast.BinOp) and ast.unparse(annotation.right) == "None":
            inner = self.type_of(module, annotation.left)
            return inner if inner == "any" else ["optional", inner]
        if isinstance(annotation, ast.Subscript):
            return self.container(module, ast.unparse(annotation.value), annotation.slice)
        if name in FAMILIES or name.removeprefix("envs.") in FAMILIES:
            return ["family", FAMILIES[name.removeprefix("envs.")]]
        owner = self.wheel.resolve(module, name)
        if owner is None:
            return "any"
        bases = [ast.unparse(base) for _, node in self.wheel.lineage(owner) for base in node.bases]
        if any("ChoiceRegistry" in base for base in bases):
            return "any"
        try:
            if members := self.wheel.enum_members(owner):
                return ["one_of", list(dict.fromkeys([*members.values(), *members]))]
        except UnreadableError:
            return "any"
        return ["class", self.config(owner, "__post_init__", [])] if self.wheel.fields(owner) else "any"

    def container(self, module: str, name: str, inside: ast.expr) -> Any:
        items = inside.elts if isinstance(inside, ast.Tuple) else [inside]
        if name == "list" or (name == "tuple" and ast.unparse(items[-1]) == "..."):
            return ["list", self.type_of(module, items[0])]
        if name == "tuple":
            return ["tuple", [self.type_of(module, item) for item in items]]
        if name == "dict":
            return ["dict", self.type_of(module, items[-1])]
        if name == "Literal":
            return ["one_of", [self.wheel.value(module, item) for item in items]]
        return "any"

    def step_settings(self, owner: Definition) -> int | None:
        """The class whose fields a processor step's `config` may have; None if it takes any."""
        names = {name for name in self.wheel.fields(owner) if not name.startswith("_")}
        for _, method in self.wheel.methods(owner, "__init__")[:1]:
            if method.args.kwarg:
                return None
            names |= {argument.arg for argument in method.args.args[1:] + method.args.kwonlyargs}
        return self.place("classes", [[self.place("fields", [name, "any"]) for name in sorted(names)], []])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", nargs="+", type=Path)
    table = json.loads(TABLE.read_bytes()) if TABLE.exists() else {part: [] for part in PARTS}
    releases = {release["version"]: release for release in table["releases"]}
    for folder in parser.parse_args().wheels:
        wheel = Wheel(folder)
        releases[wheel.version] = Writer(wheel, table).release()
    table["releases"] = [releases[name] for name in sorted(releases, key=lambda name: [*map(int, name.split("."))])]
    parts = []
    for part in PARTS:
        rows = ",\n".join(json.dumps(row, separators=(",", ":")) for row in table[part])
        parts.append(f'"{part}":[\n{rows}\n]')
    TABLE.write_text("{" + ",".join(parts) + "}\n", encoding="utf-8")


if __name__ == "__main__":
    main()

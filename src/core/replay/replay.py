"""Gives checkpoints the recorded observations of some episodes, and reports their actions.

Trainscope runs this in a scratch folder of its own. It writes one line of JSON, the request, to stdin, and holds stdin
open for as long as it wants an answer. The answer is lines of JSON on stdout, which `python.rs` describes.
"""

from __future__ import annotations

import base64
import gc
import importlib
import json
import os
import random
import shutil
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TextIO

SCRATCH = Path(__file__).resolve().parent
# Transformers copies a model's own code here before it runs it.
REMOTE_CODE = str(SCRATCH / "remote_code")
# Decoded frames are kept for the next checkpoint up to this many bytes.
FRAME_CACHE = 512 << 20
SECONDS_BETWEEN_REPORTS = 0.25
EXCEPTION_LENGTH = 4000


class DatasetError(Exception):
    """A frame cannot be read, which is no checkpoint's fault."""


def send(answers: TextIO, event: str, **values: object) -> None:
    print(json.dumps({"event": event, **values}), file=answers, flush=True)


def describe(error: BaseException) -> str:
    text = "".join(traceback.format_exception_only(type(error), error))
    return text.strip()[:EXCEPTION_LENGTH].encode(errors="replace").decode()


def end_with_parent(pipe: int) -> None:
    while os.read(pipe, 1):
        pass
    # A parent that was killed cannot clear up.
    if SCRATCH.name.startswith("trainscope-replay-"):
        shutil.rmtree(SCRATCH, ignore_errors=True)
    os._exit(1)


def set_environment(device: str) -> None:
    """The libraries read these when they are imported."""
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        os.environ[name] = "1"
    os.environ["HF_DATASETS_CACHE"] = str(SCRATCH / "datasets")
    os.environ["HF_MODULES_CACHE"] = REMOTE_CODE
    os.environ["TMPDIR"] = str(SCRATCH)
    if device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"


def refuse_network_and_remote_code(event: str, arguments: tuple[Any, ...]) -> None:
    """Older releases of LeRobot trust remote code without asking, and `torch.hub` knows no offline mode."""
    if event == "exec" and getattr(arguments[0], "co_filename", "").startswith(REMOTE_CODE):
        raise PermissionError("Replay runs no code that comes with a model")
    if event == "socket.getaddrinfo":
        raise PermissionError("Replay downloads nothing")
    if event == "socket.connect" and arguments[0].family in (socket.AF_INET, socket.AF_INET6):
        raise PermissionError("Replay downloads nothing")


def refuse_pickle(*arguments: object, **options: object) -> NoReturn:
    raise PermissionError("Replay loads no pickle; save the weights as safetensors")


def import_lerobot() -> str:
    """Gives LeRobot's version."""
    importlib.import_module("lerobot.policies.factory")
    importlib.import_module("lerobot.datasets.lerobot_dataset")
    import torch
    from lerobot.utils import import_utils

    if hasattr(import_utils, "register_third_party_plugins"):
        import_utils.register_third_party_plugins()
    torch.load = refuse_pickle
    sys.addaudithook(refuse_network_and_remote_code)
    return str(importlib.import_module("lerobot").__version__)


def video_backend() -> str:
    """Older releases choose TorchCodec even where it cannot load FFmpeg."""
    try:
        importlib.import_module("torchcodec.decoders")
        if getattr(importlib.import_module("torchcodec._core"), "ffmpeg_major_version", True) is not None:
            return "torchcodec"
    except (ImportError, OSError, RuntimeError):
        pass
    return "pyav"


class Recording:
    """The chosen episodes, as LeRobot reads them."""

    def __init__(self, request: dict[str, Any]) -> None:
        from lerobot.datasets.lerobot_dataset import LeRobotDataset

        self.dataset = LeRobotDataset(
            "local/replay",
            root=request["dataset"],
            episodes=request["episodes"],
            tolerance_s=request["tolerance"],
            video_backend=video_backend() if request["has_videos"] else "pyav",
        )
        self.rows: dict[int, list[int]] = {episode: [] for episode in request["episodes"]}
        for row, episode in enumerate(self.dataset.hf_dataset.with_format(None)["episode_index"]):
            if episode in self.rows:
                self.rows[episode].append(row)
        for episode, rows in self.rows.items():
            if not rows:
                raise ValueError(f"Episode {episode} has no frames")
        self.cache: dict[int, dict[str, Any]] = {}
        self.cache_size = 0

    def frame(self, row: int) -> dict[str, Any]:
        if row in self.cache:
            return self.cache[row]
        try:
            frame: dict[str, Any] = self.dataset[row]
        except Exception as error:
            raise DatasetError(describe(error)) from error
        if self.cache_size < FRAME_CACHE:
            self.cache[row] = frame
            self.cache_size += sum(getattr(value, "nbytes", 0) for value in frame.values())
        return frame

    def observation(self, frame: dict[str, Any]) -> dict[str, Any]:
        """What a robot would give: a batch of one, without the action."""
        import torch

        observation = {"task": frame["task"], "robot_type": self.dataset.meta.robot_type or ""}
        for key, value in frame.items():
            is_observed = key.startswith("observation") or key in self.dataset.meta.camera_keys
            if is_observed and torch.is_tensor(value):
                observation[key] = torch.atleast_1d(value).unsqueeze(0).clone()
        return observation


def processor_overrides(folder: Path, name: str, device: str) -> dict[str, Any]:
    """Also refuses a step that is not LeRobot's, since older releases call whatever the file names."""
    from lerobot.processor import ProcessorStep

    file = folder / f"{name}.json"
    if not file.is_file():
        return {}
    overrides = {}
    for step in json.loads(file.read_bytes())["steps"]:
        if step.get("registry_name") == "device_processor":
            overrides["device_processor"] = {"device": device}
        if "registry_name" not in step:
            module, _, attribute = step["class"].rpartition(".")
            found = getattr(importlib.import_module(module), attribute) if module.startswith("lerobot.") else None
            if not (isinstance(found, type) and issubclass(found, ProcessorStep)):
                raise PermissionError(f"Replay runs no code that comes with a model: {step['class']}")
    return overrides


def load(checkpoint: dict[str, Any], device: str) -> tuple[Any, Any, Any]:
    """Gives the policy, its preprocessor and its postprocessor."""
    from lerobot.configs.policies import PreTrainedConfig
    from lerobot.policies.factory import get_policy_class, make_pre_post_processors

    folder = Path(checkpoint["folder"])
    before = processor_overrides(folder, "policy_preprocessor", device)
    after = processor_overrides(folder, "policy_postprocessor", "cpu")
    config = PreTrainedConfig.from_pretrained(folder)
    config.device = device
    config.pretrained_path = folder
    # The checkpoint's weights replace the backbone's first ones.
    if hasattr(config, "pretrained_backbone_weights"):
        config.pretrained_backbone_weights = None
    if hasattr(config, "compile_model"):
        config.compile_model = False
    policy_class = get_policy_class(config.type)
    if (folder / "adapter_config.json").is_file():
        from peft import PeftConfig, PeftModel

        adapter = PeftConfig.from_pretrained(str(folder))
        base = policy_class.from_pretrained(checkpoint["base"] or adapter.base_model_name_or_path, config=config)
        policy = PeftModel.from_pretrained(base, str(folder), config=adapter, torch_device=device)
    else:
        policy = policy_class.from_pretrained(folder, config=config)
    policy.to(device)
    policy.eval()
    preprocessor, postprocessor = make_pre_post_processors(
        config, pretrained_path=str(folder), preprocessor_overrides=before, postprocessor_overrides=after
    )
    return policy, preprocessor, postprocessor


def packed(actions: list[Any]) -> str:
    """JSON has no spelling for NaN."""
    import torch

    return base64.b64encode(torch.stack(actions).numpy().astype("<f4").tobytes()).decode()


def replay(checkpoint: dict[str, Any], recording: Recording, device: str, report: Callable[..., None]) -> None:
    import numpy
    import torch

    policy, preprocessor, postprocessor = load(checkpoint, device)
    frames_done = 0
    reported_at = time.monotonic()
    for episode, rows in recording.rows.items():
        # A policy that samples draws the same noise at every checkpoint.
        random.seed(episode)
        numpy.random.seed(episode)
        torch.manual_seed(episode)
        for part in (policy, preprocessor, postprocessor):
            part.reset()
        recorded, predicted = [], []
        for row in rows:
            frame = recording.frame(row)
            with torch.inference_mode():
                action = postprocessor(policy.select_action(preprocessor(recording.observation(frame))))
            recorded.append(frame["action"].flatten().float())
            predicted.append(action.flatten().to("cpu", torch.float32, copy=True))
            if len(predicted[-1]) != len(recorded[-1]):
                raise ValueError(f"The policy gives {len(predicted[-1])} values, the dataset {len(recorded[-1])}")
            frames_done += 1
            if time.monotonic() - reported_at > SECONDS_BETWEEN_REPORTS:
                report("progress", frames=frames_done)
                reported_at = time.monotonic()
        report("episode", index=episode, recorded=packed(recorded), predicted=packed(predicted))


def answer(request: dict[str, Any], report: Callable[..., None]) -> None:
    set_environment(request["device"])
    try:
        version = import_lerobot()
    except Exception as error:
        report("no_lerobot", exception=describe(error))
        return
    try:
        recording = Recording(request)
    except Exception as error:
        report("bad_dataset", exception=describe(error))
        return
    report("ready", lerobot=version)
    # The collection after each checkpoint then need not walk through the libraries.
    gc.freeze()
    for checkpoint in request["checkpoints"]:
        try:
            replay(checkpoint, recording, request["device"], report)
            report("done")
        except DatasetError as error:
            report("bad_dataset", exception=str(error))
            return
        except (Exception, SystemExit) as error:
            report("failed", exception=describe(error))
        # Two policies may not fit in memory.
        gc.collect()


def main() -> None:
    # The libraries get neither pipe: what they print is no answer, and what they ask gets none.
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    request = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=end_with_parent, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Ctrl-C ends the parent, and so us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answer(request, lambda event, **values: send(answers, event, **values))


if __name__ == "__main__":
    main()

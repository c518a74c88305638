"""Writes a v3.0 dataset for `flags.rs`, and prints the seconds that pyarrow takes to read its joints."""

import json
import sys
import timeit
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

EPISODES, FRAMES, FPS = 1000, 600, 30
JOINTS = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"]
FEATURES = ["observation.state", "action"]
TASK = "Put the cube into the box"
IDLE, JUMPING = 100, 200


def write_frames(path: Path) -> None:
    random = np.random.default_rng(0)
    phases = random.uniform(0, 6, (EPISODES, 1, len(JOINTS)))
    poses = 40 * np.sin(np.arange(FRAMES).reshape(1, -1, 1) / 50 + phases)
    poses[IDLE] = 0
    poses[JUMPING, 300, 2] += 90
    columns = {"episode_index": pa.array(np.repeat(np.arange(EPISODES), FRAMES))}
    for name in FEATURES:
        values = (poses + random.normal(0, 0.05, poses.shape)).astype(np.float32)
        columns[name] = pa.FixedSizeListArray.from_arrays(values.ravel(), len(JOINTS))
    path.parent.mkdir(parents=True)
    table = pa.table(columns)
    # LeRobot's recorder writes a row group for each episode.
    pq.write_table(table, path, row_group_size=FRAMES, compression="snappy")


def write_meta(meta: Path) -> None:
    (meta / "episodes/chunk-000").mkdir(parents=True)
    episodes = {"episode_index": list(range(EPISODES)), "length": [FRAMES] * EPISODES, "tasks": [[TASK]] * EPISODES}
    pq.write_table(pa.table(episodes), meta / "episodes/chunk-000/file-000.parquet")
    pq.write_table(pa.table({"task_index": [0], "task": [TASK]}), meta / "tasks.parquet")
    info = {
        "codebase_version": "v3.0",
        "fps": FPS,
        "total_episodes": EPISODES,
        "total_frames": EPISODES * FRAMES,
        "features": {name: {"dtype": "float32", "shape": [len(JOINTS)], "names": JOINTS} for name in FEATURES},
    }
    (meta / "info.json").write_text(json.dumps(info))
    (meta / "stats.json").write_text("{}")


def main() -> None:
    root = Path(sys.argv[1])
    frames = root / "data/chunk-000/file-000.parquet"
    write_frames(frames)
    write_meta(root / "meta")
    print(min(timeit.repeat(lambda: pq.read_table(frames, columns=["episode_index", *FEATURES]), number=1, repeat=9)))


if __name__ == "__main__":
    main()

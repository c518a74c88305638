"""Replay as one would write it by hand: `replay_peer.py RUN DATASET EPISODES` prints each checkpoint's error."""

import sys
from pathlib import Path

import torch
from lerobot.configs.policies import PreTrainedConfig
from lerobot.datasets.lerobot_dataset import LeRobotDataset
from lerobot.policies.factory import get_policy_class, make_pre_post_processors


def main() -> None:
    run, root, episodes = sys.argv[1:]
    dataset = LeRobotDataset("local/replay", root=root, episodes=[int(index) for index in episodes.split(",")])
    frames = [dataset[row] for row in range(len(dataset))]
    for folder in sorted(Path(run).glob("checkpoints/[0-9]*/pretrained_model")):
        config = PreTrainedConfig.from_pretrained(folder)
        policy = get_policy_class(config.type).from_pretrained(folder, config=config)
        preprocessor, postprocessor = make_pre_post_processors(config, pretrained_path=str(folder))
        errors = []
        for frame in frames:
            if frame["frame_index"] == 0:
                policy.reset()
            observation = {key: value for key, value in frame.items() if key.startswith(("observation", "task"))}
            with torch.inference_mode():
                action = postprocessor(policy.select_action(preprocessor(observation)))
            errors.append((action[0] - frame["action"]).abs())
        print(torch.stack(errors).mean().item())


if __name__ == "__main__":
    main()

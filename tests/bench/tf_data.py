"""Time tf.data on a `trajectories` source, from its second batch: tf_data.py SOURCE.json BATCHES"""

import json
import sys
import time
from pathlib import Path

import tensorflow as tf

from workloads import Json


def open_batches(source: Json) -> tf.data.Dataset:
    specs = [*source["observation_spec"].values(), source["action_spec"], source["reward_spec"]]
    features = {
        spec["name"]: tf.io.FixedLenSequenceFeature(spec["shape"], spec["dtype"]) for spec in specs
    }
    return (
        tf.data.Dataset.list_files(source["files"])
        .interleave(lambda name: tf.data.TFRecordDataset(name, source["compression"]), 10)
        .shuffle(1024)
        .repeat()
        .map(lambda record: tf.io.parse_single_sequence_example(record, None, features)[1], 8)
        .filter(lambda steps: tf.size(steps["reward"]) > 2)
        .unbatch()
        .batch(source["train_sequence_length"], drop_remainder=True)
        .shuffle(1024)
        .batch(source["batch_size"], drop_remainder=True)
        .prefetch(tf.data.AUTOTUNE)
    )


def main(source: Path, count: int) -> None:
    batches = iter(open_batches(json.loads(source.read_text())))
    next(batches)
    start = time.perf_counter_ns()
    for _ in range(count):
        next(batches)
    print(json.dumps({"batch_ns": (time.perf_counter_ns() - start) / count}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))

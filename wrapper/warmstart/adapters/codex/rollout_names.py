"""What the name of a rollout's file tells."""

import os

SUFFIXES = (".jsonl", ".jsonl.zst")
# In "rollout-2026-12-25T08-07-23-<thread id>[_<rollout id>].jsonl".
TIME_END = 27
THREAD_END = 64


def is_rollout(path: str) -> bool:
    return os.path.basename(path).startswith("rollout-") and path.endswith(SUFFIXES)


def thread_of(path: str) -> str:
    return os.path.basename(path)[TIME_END + 1 : THREAD_END]

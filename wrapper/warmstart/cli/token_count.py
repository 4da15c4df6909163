"""Token counts for people: tiktoken's where its vocabulary is already on disk, else our estimate."""

import hashlib
import os
import tempfile
from collections.abc import Callable

from warmstart.text.tokens import estimate

ENCODING = "o200k_base"
# tiktoken names its copy after the SHA-1 of the vocabulary's address, and downloads it again if the copy is wrong.
VOCABULARY_FILE = "fb374d419588a4632f3f557e76b4b70aebbca790"
VOCABULARY_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"


def counter() -> tuple[Callable[[str], int], str]:
    """The function, and how it counts. Never downloads."""
    default = os.path.join(tempfile.gettempdir(), "data-gym-cache")
    folder = os.environ.get("TIKTOKEN_CACHE_DIR", os.environ.get("DATA_GYM_CACHE_DIR", default))
    try:
        with open(os.path.join(folder or os.devnull, VOCABULARY_FILE), "rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == VOCABULARY_SHA256:
                import tiktoken

                encoding = tiktoken.get_encoding(ENCODING)
                return lambda text: len(encoding.encode_ordinary(text)), ENCODING
    except (OSError, ImportError, ValueError):
        pass
    return estimate, "estimate"

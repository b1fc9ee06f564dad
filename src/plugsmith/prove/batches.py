"""Divides attempts into batches. A batch is tried in one session, since a host is slow to start."""

from pathlib import PurePosixPath

from plugsmith.prove.attempts import Attempt

# Each request to the model repeats the conversation so far, so a session must not grow too long.
_MOST_ATTEMPTS = 50
_MOST_WITH_VARIATIONS = 80
_MOST_CHARACTERS = 1_100_000


def make_batches(attempts: list[Attempt]) -> list[list[Attempt]]:
    """Put each attempt, in order, at the end of the smallest batch that it fits."""
    batches: list[list[Attempt]] = []
    for attempt in attempts:
        fitting = [batch for batch in batches if _fits(attempt, batch)]
        if fitting:
            min(fitting, key=_size).append(attempt)
        else:
            batches.append([attempt])
    return batches


def _size(batch: list[Attempt]) -> int:
    return sum(attempt.size for attempt in batch)


def _fits(attempt: Attempt, batch: list[Attempt]) -> bool:
    most = _MOST_WITH_VARIATIONS if attempt.is_variation else _MOST_ATTEMPTS
    if len(batch) >= most or attempt.setup != batch[0].setup:
        return False
    if _must_be_alone(attempt) or _must_be_alone(batch[0]):
        return False
    if _size(batch) + attempt.size > _MOST_CHARACTERS:
        return False
    return not any(_files_conflict(attempt, other) for other in batch)


def _must_be_alone(attempt: Attempt) -> bool:
    return attempt.alone or attempt.attaches_outside_file


def _files_conflict(one: Attempt, other: Attempt) -> bool:
    """Return whether the two need different texts at one path, or a file and a folder there."""
    for path, text in one.needed_files.items():
        for other_path, other_text in other.needed_files.items():
            if path == other_path:
                if text != other_text:
                    return True
            elif _is_inside(path, other_path) or _is_inside(other_path, path):
                return True
    return False


def _is_inside(path: str, folder: str) -> bool:
    return PurePosixPath(path).is_relative_to(folder)

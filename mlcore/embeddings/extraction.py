"""Photos to vectors, each computed once."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

import numpy as np
import torch

from mlcore import devices
from mlcore.batches import batched
from mlcore.embeddings.backbones import DINOV2, Backbone, loaded
from mlcore.embeddings.backbones.network import Network
from mlcore.embeddings.cache import NO_CACHE, VectorCache
from mlcore.errors import PhotoError
from mlcore.images.crops import WHOLE, View, read_pixels
from mlcore.progress import SILENT, Progress
from mlcore.samples import Sample

T = TypeVar("T")
R = TypeVar("R")
Answer = np.ndarray | PhotoError

MAX_GPU_BATCH = 128
GPU_BYTES_A_PHOTO = 32 * 2**20
STORE_EVERY = 256


def embed(
    samples: Sequence[Sample],
    cache: VectorCache = NO_CACHE,
    progress: Progress = SILENT,
    backbone: Backbone = DINOV2,
    view: View = WHOLE,
) -> list[Answer]:
    """A float16 vector or an error for each sample, in order, advancing `progress` by one for each."""
    key = backbone.key + view.name
    unique = {sample.digest: sample for sample in samples}
    found: dict[str, Answer] = dict(cache.get(key, list(unique)))
    missing = [sample for digest, sample in unique.items() if digest not in found]
    progress.advance(len(samples) - len(missing))
    with closing(compute(missing, backbone, view)) as answers:
        for part in batched(missing, STORE_EVERY):
            for sample in part:
                found[sample.digest] = next(answers)
                progress.advance()
            fresh = ((sample.digest, found[sample.digest]) for sample in part)
            cache.put(key, {digest: answer for digest, answer in fresh if isinstance(answer, np.ndarray)})
    return [found[sample.digest] for sample in samples]


def compute(samples: Sequence[Sample], backbone: Backbone, view: View) -> Generator[Answer, None, None]:
    network = loaded(backbone)

    def read(sample: Sample) -> Answer:
        return read_pixels(sample, backbone.side, view.window(sample))

    if devices.device().type == "cuda":
        size = max(1, min(MAX_GPU_BATCH, torch.cuda.mem_get_info()[0] // GPU_BYTES_A_PHOTO))
        with closing(in_lanes(read, samples, ahead=size)) as decoded:
            for batch in batched(decoded, size):
                yield from forward(network, batch)
    elif len(samples) == 1:
        yield from forward(network, [read(samples[0])])
    else:
        # A core that decodes and embeds photos of its own never waits for another.
        size = max(1, min(network.batch, len(samples) // torch.get_num_threads()))
        batches = batched(samples, size)
        with closing(in_lanes(lambda batch: forward(network, list(map(read, batch))), batches)) as done:
            for answers in done:
                yield from answers


def in_lanes(work: Callable[[T], R], items: Iterable[T], ahead: int = 0) -> Generator[R, None, None]:
    """Map in order, with one single-threaded lane for each of torch's threads and a bounded backlog."""
    lanes = torch.get_num_threads()
    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(lanes)
    torch.set_num_threads(1)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * lanes + ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(lanes)


def as_batch(photos: Sequence[np.ndarray]) -> torch.Tensor:
    return torch.from_numpy(np.stack(photos)).to(devices.device()).permute(0, 3, 1, 2)


@torch.inference_mode()
def forward(network: Network, decoded: list[Answer]) -> list[Answer]:
    photos = [each for each in decoded if isinstance(each, np.ndarray)]
    vectors = iter(network(as_batch(photos)).half().cpu().numpy() if photos else ())
    return [next(vectors) if isinstance(each, np.ndarray) else each for each in decoded]

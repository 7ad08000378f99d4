"""The loop that fine-tunes a network. It resumes where a kill stopped it."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from leafcam.base.arrays import Floats, Integers, Pixels
from leafcam.base.errors import LeafcamError
from leafcam.base.progress import progress
from leafcam.base.terminal import warn
from leafcam_train.base.cache import Cache
from leafcam_train.networks.architectures import tf
from leafcam_train.networks.architectures.tuning import Tunable

WARM_UP = 0.05  # of the steps
CHECKPOINT_SECONDS = 30
NO_LABEL = -1


@dataclass(frozen=True)
class Syllabus:
    steps: int
    batch: int
    rate: float
    label_weight: float
    teacher_weight: float
    seed: int = 0


class Batch(NamedTuple):
    views: Pixels
    labels: Integers  # NO_LABEL for a photo that has none
    teachers: Floats  # the features to come near to; none where the syllabus gives them no weight


class Head(NamedTuple):
    """A softmax on standardised features. It is learned along with the network, and then thrown away."""

    mean: Floats
    scale: Floats
    kernel: Floats
    bias: Floats


def school(
    network: Tunable, head: Head, syllabus: Syllabus, batch_at: Callable[[int], Batch], key: str
) -> dict[str, Floats]:
    """Return the changes that were learned. `key` names all that they depend on, and so the checkpoint."""
    kernel, bias = (tf.Variable(each, dtype=tf.float32) for each in (head.kernel, head.bias))
    variables = [*network.variables.values(), kernel, bias]
    warm_up = max(1, round(WARM_UP * syllabus.steps))
    schedule = tf.keras.optimizers.schedules.CosineDecay(
        0.0, max(1, syllabus.steps - warm_up), warmup_target=syllabus.rate, warmup_steps=warm_up
    )
    optimizer = tf.keras.optimizers.Adam(schedule, global_clipnorm=1.0)
    optimizer.build(variables)

    @tf.function(autograph=False)  # type: ignore[untyped-decorator]
    def learn(views: Any, labels: Any, teachers: Any) -> Any:
        tokens = network.front(views)
        with tf.GradientTape() as tape:
            features = network.features(tokens)
            logits = (features - head.mean) / head.scale @ kernel + bias
            truths = tf.one_hot(labels, len(head.bias))
            each = tf.keras.losses.categorical_crossentropy(truths, logits, from_logits=True, label_smoothing=0.1)
            loss = syllabus.label_weight * tf.reduce_mean(each * tf.reduce_sum(truths, axis=1))
            if syllabus.teacher_weight:
                loss += syllabus.teacher_weight * tf.reduce_mean(((features - teachers) / head.scale) ** 2)
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        return loss

    checkpoints, state = Cache("adapting"), [*variables, *optimizer.variables]
    key = hashlib.sha256(repr((key, syllabus)).encode()).hexdigest()
    if (saved := checkpoints.get(key)) is not None:
        for variable, values in zip(
            state, np.split(saved, np.cumsum([np.prod(each.shape, dtype=int) for each in state])[:-1]), strict=True
        ):
            variable.assign(values.reshape(variable.shape))
        warn(f"Going on from step {int(optimizer.iterations)} of {syllabus.steps}.")
    steps, saved_at = range(int(optimizer.iterations), syllabus.steps), time.monotonic()
    for step in progress(steps, "Adapting", "step"):
        if not np.isfinite(learn(*batch_at(step))):
            raise LeafcamError("The network's numbers have run away", "Try another --seed")
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS or step == steps[-1]:
            checkpoints.put(key, np.concatenate([np.ravel(each).astype(np.float32) for each in state]))
            saved_at = time.monotonic()
    return {name: variable.numpy() for name, variable in network.variables.items()}

"""The Piper paper's Deep CNN, trained from scratch."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf

from leafcam.base.arrays import Floats, Integers, Pixels
from leafcam.base.progress import progress
from leafcam_train.networks.architectures.layers import normalised_input, pooled_model

SIZE = 64
CHANNELS = (32, 96, 256, 512)
UNITS = 2048
BATCH = 32
MAX_EPOCHS = 80
PATIENCE = 12


def build(weights: Sequence[Floats] | None = None) -> keras.Model:
    pixels, x = normalised_input(SIZE)
    for channels in CHANNELS:
        x = keras.layers.Conv2D(channels, 3, padding="same", activation="relu")(x)
        x = keras.layers.MaxPooling2D()(x)
    averages = pooled_model(pixels, x).output["features"]
    model = keras.Model(pixels, {"features": keras.layers.Dense(UNITS, activation="relu")(averages)})
    if weights is not None:
        model.set_weights(weights)
    return model


def train(views: Pixels, targets: Integers, stop_views: Pixels, stop_targets: Integers, seed: int) -> list[Floats]:
    """Learn from photos x views; return the weights that did best on the photos set aside to stop by."""
    keras.utils.set_random_seed(seed)
    rng = np.random.default_rng(seed)
    network = build()
    classes = max(targets.max(), stop_targets.max()) + 1
    logits = keras.layers.Dense(int(classes))(keras.layers.Dropout(0.4)(network.output["features"]))
    classifier = keras.Model(network.input, logits)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    classifier.compile(keras.optimizers.Adam(5e-4), loss, jit_compile=False)
    score = tf.function(classifier, autograph=False, reduce_retracing=True)
    # Rare classes are drawn as often as common ones.
    chances = 1 / np.bincount(targets)[targets]

    best_loss, best_epoch, best_weights = np.inf, 0, network.get_weights()
    for epoch in progress(range(MAX_EPOCHS), "Deep CNN (stops early)", "epoch"):
        for _ in range(len(views) // BATCH + 1):
            chosen = rng.choice(len(views), BATCH, p=chances / chances.sum())
            batch = [_jittered(views[photo, rng.integers(views.shape[1])], rng) for photo in chosen]
            classifier.train_on_batch(np.array(batch, np.float32), targets[chosen])
        stop_logits = np.concatenate(
            [score(each.astype(np.float32)) for each in np.array_split(stop_views, len(stop_views) // BATCH + 1)]
        )
        stop_loss = float(loss(stop_targets, stop_logits))
        if stop_loss < best_loss - 0.005:
            best_loss, best_epoch, best_weights = stop_loss, epoch, network.get_weights()
        elif epoch - best_epoch >= PATIENCE:
            break
    return list(best_weights)


def _jittered(view: Pixels, rng: np.random.Generator) -> Pixels:
    top, left = rng.integers(9, size=2)
    shifted = np.pad(view, ((4, 4), (4, 4), (0, 0)), "reflect")[top : top + SIZE, left : left + SIZE]
    return np.rot90(shifted[:: rng.choice((1, -1))], int(rng.integers(4)))

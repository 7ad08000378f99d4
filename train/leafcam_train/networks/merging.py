"""Merge a transformer's like patches, so that its later layers have fewer to work on.

Shapes stay static. Anchors are the patches that draw attention and resemble no patch that draws more;
every other patch joins the anchors that it is most like. A merged patch counts for all that it holds.
"""

from typing import NamedTuple

import keras
import tensorflow as tf
from keras import ops

from leafcam_train.networks.layers import Tensor

SHARPNESS = 30.0  # Soft joins keep a little noise from changing the features much.


class Merger(NamedTuple):
    """What has been merged so far."""

    sizes: Tensor  # batch x 1 x patches: how many of the original patches each one holds
    members: Tensor  # batch x patches x original patches: the share of each that it holds


def merge(tokens: Tensor, keys: Tensor, attention: Tensor, count: int, earlier: Merger | None) -> tuple[Tensor, Merger]:
    """Keep the class token and `count` patches. `attention` is the class token's to each patch."""
    centred = keys[:, 1:] - ops.mean(keys[:, 1:], axis=1, keepdims=True)
    unit = centred * ops.rsqrt(ops.sum(ops.square(centred), axis=-1, keepdims=True) + 1e-9)
    likeness = ops.matmul(unit, ops.transpose(unit, (0, 2, 1)))
    outranked = ops.expand_dims(attention, 1) > ops.expand_dims(attention, 2)
    novelty = 1 - ops.max(ops.where(outranked, likeness, -1.0), axis=-1)
    worth = novelty * ops.sqrt(attention * earlier.sizes[:, 0] if earlier else attention)

    def of_anchors(inputs: list[Tensor]) -> Tensor:
        return tf.gather(inputs[0], tf.math.top_k(inputs[1], count).indices, batch_dims=1)

    anchors = keras.layers.Lambda(of_anchors, output_shape=(count, likeness.shape[-1]))([likeness, worth])
    joins = ops.transpose(ops.softmax(SHARPNESS * ops.transpose(anchors, (0, 2, 1))), (0, 2, 1))
    held = joins * earlier.sizes if earlier else joins
    sizes = ops.sum(held, axis=-1, keepdims=True)
    merged = ops.concatenate([tokens[:, :1], ops.matmul(held, tokens[:, 1:]) / sizes], axis=1)
    members = ops.matmul(joins, earlier.members) if earlier else joins
    return merged, Merger(ops.transpose(sizes, (0, 2, 1)), members)

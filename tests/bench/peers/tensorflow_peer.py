"""rrQNet 55/40 as a TensorFlow script, from files to a score.

tensorflow_peer.py MODEL.keras                          saves a model with random weights
tensorflow_peer.py MODEL.keras ALIGNMENT.aln MAP.rr     scores a map of L pairs
"""

import sys
from pathlib import Path

import keras
import numpy as np
from keras import layers
from respre_numpy import STATES, precision, read_one_hot

WIDTH = 64


def blocks(x: keras.KerasTensor, count: int) -> keras.KerasTensor:
    for _ in range(count):
        mixed = layers.BatchNormalization()(layers.Conv2D(WIDTH, 1)(x))
        first = layers.Conv2D(WIDTH, 5, padding="same", activation="elu")(mixed)
        second = layers.Conv2D(WIDTH, 5, padding="same")(layers.BatchNormalization()(first))
        x = layers.ELU()(layers.Add()([second, x if x.shape[-1] == WIDTH else mixed]))
    return x


def rrqnet() -> keras.Model:
    matrix, candidate = keras.Input((None, None, STATES**2)), keras.Input((None, None, 1))
    x = layers.ELU()(layers.BatchNormalization()(layers.Conv2D(WIDTH, 1)(matrix)))
    x = layers.Conv2D(1, 3, padding="same", activation="relu")(blocks(x, 55))
    x = blocks(layers.Concatenate()([x, candidate]), 40)
    confidence = layers.Conv2D(1, 3, padding="same", activation="sigmoid")(x)
    return keras.Model([matrix, candidate], confidence)


def score(model: Path, alignment: Path, contacts: Path) -> float:
    matrix = precision(read_one_hot(alignment)).transpose(1, 2, 0)
    i, j = np.loadtxt(contacts, dtype=int, usecols=(0, 1)).T - 1
    candidate = np.zeros((*matrix.shape[:2], 1), np.float32)
    candidate[i, j] = candidate[j, i] = 1
    output = keras.models.load_model(model)([matrix[None], candidate[None]]).numpy()[0]
    return float(np.sum(output[i, j] + output[j, i] > 1) / len(matrix))


if __name__ == "__main__":
    if len(sys.argv) == 2:
        rrqnet().save(sys.argv[1])
    else:
        print(score(*map(Path, sys.argv[1:])))

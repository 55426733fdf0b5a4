"""Reports on batches 500 to 520 of an ordinary model.fit. The data is synthetic."""

import keras
import numpy as np

import stepbench.keras

layers = [keras.layers.Dense(128, activation="relu"), keras.layers.Dense(10, activation="softmax")]
model = keras.Sequential([keras.Input([784]), *layers], name="mlp")
model.compile("adam", "sparse_categorical_crossentropy")
random = np.random.default_rng(0)
images, labels = random.random((12_800, 784), np.float32), random.integers(10, size=12_800)

callback = stepbench.keras.Callback(profile_batch=(500, 520))
model.fit(images, labels, batch_size=128, epochs=6, verbose=2, callbacks=[callback])

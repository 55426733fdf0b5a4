"""An adapter for each framework. None of them imports its framework before the user has."""

from stepbench.frameworks.base import Framework
from stepbench.frameworks.jax import Jax
from stepbench.frameworks.keras import Keras
from stepbench.frameworks.onnxruntime import OnnxRuntime
from stepbench.frameworks.tensorflow import TensorFlow
from stepbench.frameworks.torch import Torch
from stepbench.frameworks.transformers import Transformers

FRAMEWORKS: tuple[Framework, ...] = (
    Torch(),
    TensorFlow(),
    Jax(),
    OnnxRuntime(),
    Keras(),
    Transformers(),
)

"""Small ONNX models with random weights."""

import numpy as np


def save(path, nodes, inputs, weights):
    import onnx
    from onnx import helper, numpy_helper

    random = np.random.default_rng(0)
    graph = helper.make_graph(
        [
            helper.make_node(op, sources, [out], name=out, **dict(more))
            for op, sources, out, *more in nodes
        ],
        path.stem,
        [helper.make_tensor_value_info(*each) for each in inputs],
        [helper.make_tensor_value_info(nodes[-1][2], onnx.TensorProto.FLOAT, None)],
        [
            numpy_helper.from_array(random.normal(0, 0.05, shape).astype(np.float32), name)
            for name, shape in weights.items()
        ],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path
    )
    return path


def mlp(folder):
    nodes = [
        ("Gemm", ["x", "w1"], "dense1"),
        ("Relu", ["dense1"], "relu"),
        ("Gemm", ["relu", "w2"], "dense2"),
    ]
    return save(
        folder / "mlp.onnx", nodes, [("x", 1, ["batch", 784])], {"w1": (784, 128), "w2": (128, 10)}
    )


def embedding(folder):
    nodes = [("Gather", ["table", "ids"], "lookup")]
    return save(folder / "embedding.onnx", nodes, [("ids", 7, [1, "length"])], {"table": (4, 16)})


def from_bfloat16(folder):
    nodes = [("Cast", ["x"], "floats", ("to", 1))]
    return save(folder / "bfloat16.onnx", nodes, [("x", 16, [2, 8])], {})


def minilm():
    from huggingface_hub import hf_hub_download

    return hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")

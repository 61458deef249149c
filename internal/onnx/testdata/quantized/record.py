"""Quantises tiny random models with ONNX Runtime 1.24's tools, and records its answers.

Each NAME.onnx gets NAME.json, with an input x and the output y."""
import json
import logging

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper
from onnxruntime import quantization as q
from onnxruntime.quantization.matmul_bnb4_quantizer import MatMulBnb4Quantizer
from onnxruntime.quantization.matmul_nbits_quantizer import DefaultWeightOnlyQuantConfig, MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16

logging.disable(logging.CRITICAL)
random = np.random.default_rng(1)
U8, S8, S4 = q.QuantType.QUInt8, q.QuantType.QInt8, q.QuantType.QInt4


def normal(*shape):
    return (random.normal(size=shape) / 2).astype("f")


def model(shape, body, **weights):
    """Gives a maker of the model, as the tools change what they are given."""
    text = f'<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]> g (float{shape} x) => (float[] y) {{ {body} }}'
    m = onnx.parser.parse_model(text)
    m.graph.initializer.extend(numpy_helper.from_array(w, name) for name, w in weights.items())
    for node in m.graph.node:
        node.name = "to_" + node.output[0]
    return lambda: onnx.shape_inference.infer_shapes(m)


def shape_of(m):
    return [d.dim_value for d in m.graph.input[0].type.tensor_type.shape.dim]


class Rows(q.CalibrationDataReader):
    def __init__(self, m):
        self.rows = iter([{"x": normal(*shape_of(m))} for _ in range(16)])

    def get_next(self):
        return next(self.rows, None)


def static(m, **options):
    return lambda path: q.quantize_static(m(), path, Rows(m()), **options)


def dynamic(m, **options):
    return lambda path: q.quantize_dynamic(m(), path, reduce_range=True, extra_options={"DefaultTensorType": 1}, **options)


def packed(quantizer):
    quantizer.process()
    return quantizer.model.save_model_to_file


def four_bits(symmetric):
    config = DefaultWeightOnlyQuantConfig(block_size=16, is_symmetric=symmetric, op_types_to_quantize=("MatMul", "Gather"))
    return packed(MatMulNBitsQuantizer(table(), algo_config=config))


IDS = "a = Abs(x) s = Mul(a, four) i = Cast<to = 6>(s)"
four = np.array(4, "f")
image = model([1, 2, 4, 4], """c = Conv<pads = [1, 1, 1, 1]>(x, w, b) s = Sigmoid(c) m = Mul(c, s) k = Where(odd, m, c)
    p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(k) f = Flatten(p) y = Gemm<transB = 1>(f, v, d)""",
    w=normal(3, 2, 3, 3), b=normal(3), odd=np.arange(4) % 2 == 1, v=normal(4, 12), d=normal(4))
table = model([1, 3], IDS + " e = Gather(t, i) y = MatMul(e, w)", four=four, t=normal(8, 32), w=normal(32, 3))
lstm = model([3, 1, 4], 'y = LSTM<hidden_size = 2, direction = "bidirectional">(x, w, r, b)', w=normal(2, 8, 4), r=normal(2, 8, 2), b=normal(2, 16))
bert = model([1, 3], IDS + """ e, n = com.microsoft.EmbedLayerNormalization<epsilon = 1e-5>(i, types, t, p, u, g, h)
    y = com.microsoft.Attention<num_heads = 2>(e, w, b)""",
    four=four, types=np.array([[0, 0, 1]], "i"), t=normal(8, 4), p=normal(3, 4), u=normal(2, 4), g=normal(4), h=normal(4), w=normal(4, 12), b=normal(12))

for name, write in {
    "qdq": static(image, activation_type=S8, per_channel=True),
    "qdq_int4": static(image, activation_type=U8, weight_type=S4),
    "qoperator": static(image, quant_format=q.QuantFormat.QOperator, activation_type=U8, weight_type=U8, extra_options={"ForceQuantizeNoInputCheck": True}),
    "dynamic_image": dynamic(image, weight_type=U8),
    "dynamic_table": dynamic(table, per_channel=True),
    "dynamic_lstm": dynamic(lstm, per_channel=True),
    "dynamic_bert": dynamic(bert),
    "nbits": four_bits(True),
    "nbits_zero_points": four_bits(False),
    "bnb4": packed(MatMulBnb4Quantizer(table(), 1, 16)),
    "float16": lambda path: onnx.save(convert_float_to_float16(image(), keep_io_types=True), path),
}.items():
    write(name + ".onnx")
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    x = normal(*shape_of(onnx.load(name + ".onnx")))
    y = onnxruntime.InferenceSession(name + ".onnx", settings).run(None, {"x": x})[0]
    with open(name + ".json", "w") as f:
        json.dump({"x": x.ravel().tolist(), "y": y.ravel().tolist()}, f)

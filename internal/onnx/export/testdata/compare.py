"""Runs the models that `go test -record FOLDER` has written, and compares ONNX Runtime's results with the oracle's."""
import collections
import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64}
TOLERANCE = 1e-4  # of 1 + the value

options = onnxruntime.SessionOptions()
options.intra_op_num_threads, options.log_severity_level = 1, 4


def error(path):
    onnx.checker.check_model(path, full_check=True)
    session, worst = onnxruntime.InferenceSession(path, options), 0
    for batch in json.loads(path.with_suffix(".json").read_text()):
        rest, want, feed = np.array(batch["Inputs"]), np.array(batch["Outputs"]), {}
        for port, shape in zip(session.get_inputs(), batch["Shapes"]):
            part, rest = np.hsplit(rest, [np.prod(shape)])
            feed[port.name] = part.reshape(-1, *shape).astype(TYPES[port.type])
        feed |= {port.name: np.array([batch["Sizes"][port.name]]) for port in session.get_inputs()[len(feed):]}
        got = np.hstack([y.reshape(len(want), -1) for y in session.run(None, feed)])
        worst = np.maximum(worst, np.max(abs(got - want) / (1 + abs(want))))
    return worst


errors = collections.defaultdict(list)
for path in sorted(Path(sys.argv[1]).glob("*.onnx")):
    try:
        worst = error(path)
    except Exception as fault:
        worst = np.inf
        print(path.name, fault)
    if not worst <= TOLERANCE:
        print(path.name, "differs by", worst)
    errors[path.name.split("-")[0]].append(worst)
for test, each in errors.items():
    print(f"{test}: ONNX Runtime {onnxruntime.__version__} agrees on {sum(e <= TOLERANCE for e in each)} of {len(each)}; the worst error is {max(each):.2g}")

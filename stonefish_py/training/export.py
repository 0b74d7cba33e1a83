"""The actor as an ONNX graph, with its scaler inside."""

import json
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from stonefish_py import __version__
from stonefish_py.training.ppo import Learner

_OPSET, _IR_VERSION = 17, 8  # old enough for the runtimes on boats' computers


def to_onnx(learner: Learner, metadata: dict[str, Any]) -> bytes:
    """Maps `observation` (n, observations) to the mean raw `action` (n, thrusters)."""
    actor, scaler = learner.agent.policy, learner.agent.checkpoint_modules["observation_preprocessor"]
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def then(operation: str, *values: Any, **attributes: Any) -> None:
        names = [f"constant{len(constants) + i}" for i in range(len(values))]
        for name, value in zip(names, values, strict=True):
            array = torch.as_tensor(value).detach().cpu().numpy().astype(np.float32)
            constants.append(numpy_helper.from_array(array, name))
        last = nodes[-1].output[0] if nodes else "observation"
        nodes.append(helper.make_node(operation, [last, *names], [f"step{len(nodes)}"], **attributes))

    then("Sub", scaler.running_mean)
    then("Div", scaler.running_variance.sqrt() + scaler.epsilon)
    then("Clip", -scaler.clip_threshold, scaler.clip_threshold)
    for layer in actor.net:
        if isinstance(layer, torch.nn.Linear):
            then("Gemm", layer.weight, layer.bias, transB=1)
        else:
            then("Elu")
    then("Mul", actor.output_scale)
    nodes[-1].output[0] = "action"
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", width])]
        for name, width in (("observation", actor.num_observations), ("action", actor.num_actions))
    ]
    model = helper.make_model(
        helper.make_graph(nodes, "policy", ends[0], ends[1], constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="stonefish-py",
        producer_version=__version__,
    )
    helper.set_model_props(model, {name: json.dumps(value) for name, value in metadata.items()})
    return bytes(model.SerializeToString())

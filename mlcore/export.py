"""A model as one ONNX file: a photo of any size in, the answer of `predict` out."""

import json
import logging
import secrets
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from mlcore.familiarity import NEIGHBOURS, distance
from mlcore.model import Model

OPSET = 18


class Judge(nn.Module):
    """A classifier with its calibration and its "not sure"."""

    known: Tensor

    def __init__(self, network: nn.Module, model: Model) -> None:
        super().__init__()
        self.network, self.thresholds = network, model.card.thresholds
        self.register_buffer("known", model.known.features.T.contiguous())

    def forward(self, squeezed: Tensor) -> tuple[Tensor, ...]:
        logits, features = self.network(squeezed.round().clamp(0, 255).to(torch.uint8))
        probabilities = (logits[0] / self.thresholds.temperature).softmax(0)
        likeness = (functional.normalize(features) @ self.known).topk(NEIGHBOURS).values
        familiar = distance(likeness)[0] <= self.thresholds.distance
        confidence = probabilities.max()
        return (
            probabilities,
            probabilities.argmax(),
            confidence,
            familiar & (confidence >= self.thresholds.confidence),
        )


def export_onnx(model: Model, file: Path) -> None:
    network, side = model.classifier.exportable()
    exported = trace(Judge(network, model).cpu().eval(), side)
    add_resizing(exported.graph, side)
    card = model.card
    add_lookup(exported.graph, "label", np.array(card.labels, object))
    if card.angles:
        add_lookup(exported.graph, "turn", np.array([-card.angles[label] % 360 for label in card.labels]))
    helper.set_model_props(
        exported, {"labels": json.dumps(card.labels), "model.json": card.model_dump_json()}
    )
    draft = Path(file).with_name(f".{secrets.token_hex(8)}.onnx")
    draft.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.write_bytes(exported.SerializeToString())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def trace(judge: Judge, side: int) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            judge,
            (torch.zeros(1, 3, side, side),),
            input_names=["squeezed"],
            output_names=["probabilities", "index", "confidence", "sure"],
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program
    exported = program.model_proto
    for node in exported.graph.node:
        del node.metadata_props[:]  # Stack traces, which name this machine's folders.
    return exported


def add_resizing(graph: onnx.GraphProto, side: int) -> None:
    """Replace the graph's input by an RGB photo of any size, resized as Pillow's bicubic filter does it."""
    graph.input[0].CopyFrom(helper.make_tensor_value_info("photo", TensorProto.UINT8, ["height", "width", 3]))
    graph.initializer.append(numpy_helper.from_array(np.array([0]), "photo_axes"))
    graph.initializer.append(numpy_helper.from_array(np.array([1, 3, side, side]), "photo_size"))
    steps = [
        helper.make_node("Transpose", ["photo"], ["photo_planes"], perm=[2, 0, 1]),
        helper.make_node("Unsqueeze", ["photo_planes", "photo_axes"], ["photo_batch"]),
        helper.make_node("Cast", ["photo_batch"], ["photo_float"], to=TensorProto.FLOAT),
        helper.make_node(
            "Resize",
            ["photo_float", "", "", "photo_size"],
            ["squeezed"],
            mode="cubic",
            cubic_coeff_a=-0.5,
            antialias=1,
            exclude_outside=1,
        ),
    ]
    for place, step in enumerate(steps):
        graph.node.insert(place, step)


def add_lookup(graph: onnx.GraphProto, name: str, values: np.ndarray) -> None:
    """Add an output that holds the likeliest label's entry in `values`."""
    table = numpy_helper.from_array(values, f"{name}_table")
    graph.initializer.append(table)
    graph.node.append(helper.make_node("Gather", [table.name, "index"], [name]))
    graph.output.append(helper.make_tensor_value_info(name, table.data_type, []))

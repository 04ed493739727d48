"""A model as one ONNX file: a photo of any size in, the answer of `predict` out."""

import json
import logging
import secrets
import warnings
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper, parser
from torch import Tensor, nn

from mlcore.images.crops import LARGEST_WINDOW
from mlcore.inference.model import Model
from mlcore.inference.ood import distances, ood_score

OPSET = 18
HEADER = f'<ir_version: 10, opset_import: ["": {OPSET}]>'
# Pillow's bicubic filter.
RESIZE = """
    {at}planes = Transpose<perm = [2, 0, 1]>({photo})
    {at}batch = Unsqueeze({at}planes, zero)
    {at}floats = Cast<to = 1>({at}batch)
    {at}squeezed = Resize<mode = "cubic", cubic_coeff_a = -0.5, antialias = 1, exclude_outside = 1>
        ({at}floats, , , input_shape)
"""
# The steps of `Model.answer`. Each Look is then replaced by the traced network.
GRAPH = f"""{HEADER}
leafscout (uint8[height, width, 3] photo)
    => (string label, float confidence, bool sure, float[labels] probabilities) {{
    {RESIZE.format(at="whole_", photo="photo")}
    whole_probabilities, whole_strangeness, corners, closer = Look(whole_squeezed)
    probabilities, ood_score = If(closer) <
        then_branch = second_look () => (float[labels] better_probabilities, float better_strangeness) {{
            shape = Shape<end = 2>(photo)
            lengths = Cast<to = 1>(shape)
            exact = Mul(corners, lengths)
            rounded = Round(exact)
            pixels = Cast<to = 7>(rounded)
            first = Gather(pixels, start_row)
            last = Gather(pixels, end_row)
            subject = Slice(photo, first, last)
            {RESIZE.format(at="near_", photo="subject")}
            near_probabilities, near_strangeness, near_corners, near_closer = Look(near_squeezed)
            better = Less(near_strangeness, whole_strangeness)
            better_probabilities = Where(better, near_probabilities, whole_probabilities)
            better_strangeness = Min(near_strangeness, whole_strangeness)
        }},
        else_branch = first_look () => (float[labels] same_probabilities, float same_strangeness) {{
            same_probabilities = Identity(whole_probabilities)
            same_strangeness = Identity(whole_strangeness)
        }}
    >
    index = ArgMax<keepdims = 0>(probabilities)
    label = Gather(names, index)
    confidence = Gather(probabilities, index)
    confident = GreaterOrEqual(confidence, least_confidence)
    familiar = LessOrEqual(ood_score, one)
    sure = And(confident, familiar)
}}"""


class Look(nn.Module):
    """One pass: probabilities, ood_score, the subject's corners, and whether to look closer at it."""

    def __init__(self, network: nn.Module, model: Model) -> None:
        super().__init__()
        self.network, self.known, self.thresholds = network, model.known, model.card.thresholds

    def forward(self, squeezed: Tensor) -> tuple[Tensor, ...]:
        logits, features, *windows = self.network(squeezed.round().clamp(0, 255).to(torch.uint8))
        strange = ood_score(distances(self.known.similarity(features)), logits, self.thresholds)[0]
        # Tied to the input, since ONNX Runtime warns of a constant among these outputs.
        left, top, size = windows[0][0] if windows else torch.tensor([0.0, 0.0, 1.0]) + 0 * strange
        return (
            (logits[0] / self.thresholds.temperature).softmax(0),
            strange,
            torch.stack([top, left, top + size, left + size]).view(2, 2),
            (strange > 1) & (size <= LARGEST_WINDOW),
        )


def export_onnx(model: Model, file: Path) -> None:
    network, side = model.classifier.exportable()
    look = trace(Look(network, model).eval(), side)
    exported = parser.parse_model(GRAPH)
    graph, card = exported.graph, model.card
    constants = {
        "zero": np.array([0]),
        "one": np.array(1, np.float32),
        "start_row": np.array(0),
        "end_row": np.array(1),
        "input_shape": np.array([1, 3, side, side]),
        "least_confidence": np.array(card.thresholds.confidence, np.float32),
        "names": np.array(card.labels, object),
    }
    if card.angles:
        constants["turns"] = np.array([-card.angles[label] % 360 for label in card.labels])
        graph.node.append(helper.make_node("Gather", ["turns", "index"], ["turn"]))
        graph.output.append(helper.make_tensor_value_info("turn", onnx.TensorProto.INT64, []))
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    graph.initializer.extend(look.initializer)
    inline(look, graph)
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


def trace(look: Look, side: int) -> onnx.GraphProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            look, (torch.zeros(1, 3, side, side),), opset_version=OPSET, dynamo=True, verbose=False
        )
    assert program
    return program.model_proto.graph


def inline(look: onnx.GraphProto, graph: onnx.GraphProto) -> None:
    """Replace each Look node by the traced nodes. All copies read the outer graph's one set of weights."""
    weights = {weight.name: weight.name for weight in look.initializer} | {"": ""}
    nodes = []
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.type == onnx.AttributeProto.GRAPH:
                inline(look, attribute.g)
        if node.op_type != "Look":
            nodes.append(node)
            continue
        names = defaultdict(map(f"{node.input[0]}.{{}}".format, count()).__next__, weights)
        names[look.input[0].name] = node.input[0]
        for step in look.node:
            # A new node leaves behind the stack traces, which name the exporting machine's folders.
            copy = helper.make_node(
                step.op_type, [names[each] for each in step.input], [names[each] for each in step.output]
            )
            copy.attribute.extend(step.attribute)
            nodes.append(copy)
        for inner, outer in zip(look.output, node.output, strict=True):
            nodes.append(helper.make_node("Identity", [names[inner.name]], [outer]))
    graph.ClearField("node")
    graph.node.extend(nodes)

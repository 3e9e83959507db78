"""Any other sentence-transformers model as an ONNX graph. Only this step needs PyTorch, and only once."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rubricator.errors import InputError


def exported_graph(folder: Path) -> bytes:
    # Importing the quantiser would set up logging for the whole program, unless that seems to be done.
    logging.root.addHandler(handler := logging.NullHandler())
    try:
        import torch
        from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise InputError('its architecture needs an extra: pip install "rubricator[transformers]"') from None
    finally:
        logging.root.removeHandler(handler)

    safely = {"use_safetensors": True, "attn_implementation": "eager", "dtype": torch.float32}
    model = SentenceTransformer(
        str(folder), device="cpu", local_files_only=True, trust_remote_code=False, model_kwargs=safely
    )

    class OneText(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, input_ids: Any) -> Any:
            features = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
            return self.model(features)["sentence_embedding"]

    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        full = Path(scratch, "full.onnx")
        torch.onnx.export(
            OneText().eval(),
            (torch.full((1, 8), 5),),
            full,
            input_names=["input_ids"],
            output_names=["sentence_embedding"],
            dynamic_axes={"input_ids": {1: "tokens"}},
            dynamo=False,
        )
        # In blocks: MPNet has a few huge activations, and one scale for all would round the others away.
        quantiser = MatMulNBitsQuantizer(str(full), bits=8, block_size=32, is_symmetric=True, accuracy_level=4)
        quantiser.process()
        return bytes(quantiser.model.model.SerializeToString())

"""Pretrained sentence encoders: fetching one, turning it into an ONNX graph, and running it.

No code from a model's repository is run, and nothing is unpickled. The libraries are imported where they are first
needed, so that a project without an encoder never loads them.
"""

import os

from rubricator.encoders.bundle import Bundle
from rubricator.encoders.fetching import ENGLISH, MULTILINGUAL, FetchError, fetch, setting_for, source_for
from rubricator.encoders.runtime import OnnxEncoder

__all__ = ["ENGLISH", "MULTILINGUAL", "Bundle", "FetchError", "OnnxEncoder", "fetch", "setting_for", "source_for"]

# Without this, ONNX Runtime makes a device id and reports to Microsoft as it starts, before its API can say no.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

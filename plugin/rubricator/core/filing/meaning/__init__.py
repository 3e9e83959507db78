"""Filing by meaning: what an encoder and unlabelled documents teach a model, and when the encoder is consulted."""

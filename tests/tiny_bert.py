"""A BERT with random weights, small enough to build in a test, and its plain float arithmetic."""

import json

import numpy as np
from safetensors.numpy import save_file
from scipy.special import erf, softmax

WIDTH, INNER, LAYERS, HEADS, POSITIONS = 64, 96, 2, 4, 64
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
HAN = [chr(code) for code in range(0x4E00, 0x9FA6)]
VOCABULARY = [*SPECIAL, "：", "oa", *HAN]
CONFIG = {
    "model_type": "bert",
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": HEADS,
    "max_position_embeddings": POSITIONS,
    "vocab_size": len(VOCABULARY),
}


def random_weights(seed=0):
    random = np.random.default_rng(seed)
    weights = {
        "embeddings.word_embeddings.weight": random.normal(size=(len(VOCABULARY), WIDTH)),
        "embeddings.position_embeddings.weight": random.normal(0, 0.3, (POSITIONS, WIDTH)),
        "embeddings.token_type_embeddings.weight": random.normal(0, 0.3, (2, WIDTH)),
    }
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        shapes = {f"attention.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")}
        shapes["attention.output.dense"] = WIDTH, WIDTH
        shapes |= {"intermediate.dense": (INNER, WIDTH), "output.dense": (WIDTH, INNER)}
        for name, shape in shapes.items():
            weights[f"{layer}.{name}.weight"] = random.normal(0, 0.1, shape)
            weights[f"{layer}.{name}.bias"] = random.normal(0, 0.2, shape[0])
    for name in norms:
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.2, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.2, WIDTH)
    return {name: values.astype(np.float32) for name, values in weights.items()}


def write_model(folder, weights=None, **config):
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights or random_weights(), folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG | config))
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY) + "\n", encoding="utf-8")
    return folder


def last_layer(weights, tokens):
    def linear(values, name):
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(values, name):
        values = (values - values.mean(1, keepdims=True)) / values.std(1, keepdims=True)
        return values * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    states = weights["embeddings.word_embeddings.weight"][list(map(VOCABULARY.index, tokens))]
    states += weights["embeddings.position_embeddings.weight"][: len(tokens)]
    states = normalised(
        states + weights["embeddings.token_type_embeddings.weight"][0], "embeddings"
    )
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            np.split(linear(states, f"{layer}.attention.self.{part}"), HEADS, axis=1)
            for part in ("query", "key", "value")
        )
        heads = [
            softmax(q @ k.T / np.sqrt(WIDTH / HEADS), axis=1) @ v
            for q, k, v in zip(query, key, value, strict=True)
        ]
        heard = linear(np.hstack(heads), f"{layer}.attention.output.dense")
        states = normalised(states + heard, f"{layer}.attention.output")
        wide = linear(states, f"{layer}.intermediate.dense")
        change = linear(wide * (1 + erf(wide / np.sqrt(2))) / 2, f"{layer}.output.dense")
        states = normalised(states + change, f"{layer}.output")
    return states

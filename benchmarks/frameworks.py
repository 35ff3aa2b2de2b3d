"""Check tensors and docs/guide-networks.md against the libraries themselves. CI does not run it.

pip install torch jax tensorflow-cpu transformers accelerate mlflow-skinny
python benchmarks/frameworks.py
"""

import os
import re
import tempfile
from importlib.metadata import version
from pathlib import Path

import jax.numpy as jnp
import mlflow
import numpy as np
import tensorflow as tf
import torch
import transformers
from sklearn.metrics import accuracy_score, top_k_accuracy_score

import howgood

GUIDE = (Path(__file__).parents[1] / "docs/guide-networks.md").read_text("utf-8")
LOOP, LOGGING, TRAINER = re.findall(r"^```py\n(.*?)^```", GUIDE, re.M | re.S)
HOLDERS = {
    "torch, with a gradient": lambda x: torch.tensor(x, requires_grad=True) * 1,
    "torch bfloat16": lambda x: torch.tensor(x, dtype=torch.bfloat16, requires_grad=True),
    "torch float16": lambda x: torch.tensor(x, dtype=torch.float16),
    "torch float8": lambda x: torch.tensor(x).to(torch.float8_e4m3fn),
    "jax": jnp.asarray,
    "jax bfloat16": lambda x: jnp.asarray(x, jnp.bfloat16),
    "tensorflow": tf.constant,
    "tensorflow bfloat16": lambda x: tf.cast(x, tf.bfloat16),
    "tensorflow variable": tf.Variable,
    "ml_dtypes bfloat16": lambda x: np.asarray(x).astype(jnp.bfloat16),
}


def close(found, wanted):
    np.testing.assert_allclose(found, wanted, rtol=1e-5)


def tensors():
    """The logits are quarters under 4, which every one of these types holds exactly."""
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 4, 120)
    logits = rng.integers(-8, 8, (120, 4)) / 4 + np.eye(4)[truth]
    padded = np.where(rng.random((20, 6)) < 0.2, -100, truth.reshape(20, 6))
    cases = [
        ({"truth": truth, "score": logits, "weight": truth + 1.0}, {}),
        ({"truth": truth == 1, "score": logits[:, 1]}, {}),
        ({"truth": np.eye(4)[truth], "score": logits}, {"task": "multiclass"}),
        ({"truth": padded, "score": logits.reshape(20, 6, 4)}, {"missing": -100}),
    ]
    for name, hold in HOLDERS.items():
        forms = [hold, lambda x, hold=hold: [*map(hold, np.split(x, [7, 15]))]]
        for columns, options in cases:
            if "float8" in name and "missing" in options:
                continue  # it cannot hold -100
            wanted = howgood.evaluate(**columns, **options, logits=True).values()
            for form in forms:
                held = {role: form(x.astype(np.float32)) for role, x in columns.items()}
                assert howgood.evaluate(**held, **options, logits=True).values() == wanted, name
        one = logits[:, 1].astype(np.float32)
        wanted = howgood.evaluate(truth=truth == 1, score=one).values()
        assert howgood.evaluate(truth=truth == 1, score=[*map(hold, one)]).values() == wanted
        assert howgood.evaluate({"truth": truth == 1, "score": hold(one)}).values() == wanted
        both = howgood.compare(truth=truth == 1, score={"a": hold(one), "b": forms[1](-one)})
        assert both.models["a"].values() == wanted
        print(f"{name}: the same as NumPy")


def loop():
    model, x = torch.nn.Linear(8, 6), torch.randn(100, 8)
    y = (model(x) + torch.randn(100, 6)).argmax(1)
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(x, y), batch_size=32)
    exec(LOOP, names := {"torch": torch, "model": model, "loader": loader})
    values, outputs = names["report"].values(), model(x).detach()
    close(values["log_loss"], torch.nn.functional.cross_entropy(outputs, y))
    close(values["top_3_accuracy"], top_k_accuracy_score(y, outputs, k=3))
    print("The loop: log loss is PyTorch's cross entropy")
    return names["report"]


def logging(report, folder):
    os.environ["MLFLOW_ALLOW_FILE_STORE"] = "true"  # mlflow-skinny has no database
    mlflow.set_tracking_uri(Path(folder, "runs").as_uri())
    exec(LOGGING, {"report": report, "epoch": 1})
    logged = mlflow.get_run(mlflow.last_active_run().info.run_id).data.metrics
    assert logged == report.values("val_")
    print(f"MLflow: {len(logged)} values read back")


def trainer(folder, kind, classes):
    """The model is tiny and untrained, so nothing is downloaded."""
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = kind(transformers.BertConfig(vocab_size=50, num_labels=classes, **sizes))
    words, of_tokens = torch.randint(50, (64, 12)), "Token" in kind.__name__
    labels = torch.randint(classes, (64, 12) if of_tokens else (64,))
    if of_tokens:
        labels[:, 0] = labels[:, 9:] = -100
    names = {
        "howgood": howgood,
        "Trainer": transformers.Trainer,
        "model": model,
        "args": transformers.TrainingArguments(
            folder, report_to=[], disable_tqdm=True, use_cpu=True
        ),
        "held_out": [{"input_ids": x, "labels": y} for x, y in zip(words, labels, strict=True)],
    }
    exec(TRAINER, names)
    results, kept = names["results"], labels != -100
    close(results["eval_log_loss"], results["eval_loss"])
    close(
        results["eval_accuracy"], accuracy_score(labels[kept], model(words).logits.argmax(-1)[kept])
    )
    print(f"{kind.__name__}, {classes} classes: log loss is the Trainer's own")


if __name__ == "__main__":
    torch.manual_seed(0)
    used = ("torch", "jax", "tensorflow-cpu", "ml_dtypes", "transformers", "mlflow-skinny")
    print(", ".join(f"{name} {version(name)}" for name in used))
    tensors()
    with tempfile.TemporaryDirectory() as folder:
        logging(loop(), folder)
        for kind in ("Sequence", "Token"):
            for classes in (2, 5):
                trainer(folder, getattr(transformers, f"BertFor{kind}Classification"), classes)

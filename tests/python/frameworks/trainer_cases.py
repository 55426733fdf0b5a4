"""Transformers' generate and Trainer, and Lightning, with the real packages."""

import time

import torch
import transformers
from torch.utils.data import DataLoader, Dataset

from tests.python.frameworks.case_support import by, run


def tiny_gpt2():
    config = transformers.GPT2Config(
        n_layer=2,
        n_embd=32,
        n_head=2,
        vocab_size=100,
        n_positions=64,
        eos_token_id=0,
        bos_token_id=0,
    )
    return transformers.GPT2LMHeadModel(config)


def test_generate_gives_tokens_with_prefill_and_decode():
    model, prompt = tiny_gpt2().eval(), torch.ones(1, 20, dtype=torch.long)
    result = run(lambda: model.generate(prompt, min_new_tokens=6, max_new_tokens=6, pad_token_id=0))
    assert result["tokens"]["per_step"] == 6 and result["tokens"]["itl"]["count"] == 5 * 12
    phases = by("name", result["phases"])
    assert "forward" not in phases and phases["decode"]["ns"] > phases["prefill"]["ns"]
    assert by("path", result["layers"])["transformer.h.1.attn"]["calls"] == 6


class Sentences(Dataset):
    def __len__(self):
        return 400

    def __getitem__(self, index):
        time.sleep(0.002)
        return {"input_ids": torch.arange(8), "labels": torch.arange(8)}


def check_training_report(result):
    """Each step fetches 3 batches of 2, and an evaluation fetches 100 sentences."""
    layers, asides = by("path", result["layers"]), by("name", result["asides"])
    assert next(layer for path, layer in layers.items() if path.endswith("lm_head"))["calls"] == 3
    assert result["breakdown_ns"]["input"] >= 12e6
    assert result["input"]["stages"][0]["name"] == "Sentences.__getitem__"
    assert set(asides) == {"evaluation", "logging", "checkpoint"}
    assert asides["evaluation"]["total_ns"] >= asides["evaluation"]["count"] * 200e6
    assert result["stats"]["median_ns"] < 200e6 and result["update"] is None
    phases = by("name", result["phases"])
    assert phases["optimizer"]["ns"] < phases["forward"]["ns"] + phases["backward"]["ns"]


def test_a_step_of_the_hugging_face_trainer_is_an_optimizer_step_with_its_fetching(tmp_path):
    from stepbench.transformers import Callback

    callback = Callback(save=False, quiet=True)
    arguments = transformers.TrainingArguments(
        tmp_path,
        per_device_train_batch_size=2,
        gradient_accumulation_steps=3,
        max_steps=20,
        eval_strategy="steps",
        eval_steps=7,
        save_steps=8,
        logging_steps=2,
        report_to=[],
        use_cpu=True,
        disable_tqdm=True,
    )
    evaluation = torch.utils.data.Subset(Sentences(), range(100))
    transformers.Trainer(
        tiny_gpt2(),
        arguments,
        train_dataset=Sentences(),
        eval_dataset=evaluation,
        callbacks=[callback],
    ).train()
    check_training_report(callback.result.to_dict())


def test_a_step_in_lightning_is_an_optimizer_step_with_its_fetching(tmp_path):
    import lightning

    from stepbench.lightning import Callback

    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.model = tiny_gpt2()

        def training_step(self, batch):
            self.log("loss", loss := self.model(**batch).loss)
            return loss

        def validation_step(self, batch):
            self.model(**batch)

        def configure_optimizers(self):
            return torch.optim.AdamW(self.parameters())

    callback = Callback(save=False, quiet=True)
    saving = lightning.pytorch.callbacks.ModelCheckpoint(tmp_path, every_n_train_steps=8)
    trainer = lightning.Trainer(
        max_steps=20,
        accumulate_grad_batches=3,
        val_check_interval=20,
        log_every_n_steps=2,
        num_sanity_val_steps=0,
        logger=lightning.pytorch.loggers.CSVLogger(tmp_path),
        callbacks=[callback, saving],
        accelerator="cpu",
        enable_progress_bar=False,
    )
    trainer.fit(
        Module(),
        DataLoader(Sentences(), 2),
        DataLoader(torch.utils.data.Subset(Sentences(), range(100)), 50),
    )
    result = callback.result.to_dict()
    check_training_report(result)
    assert "model.transformer.h.0" in by("path", result["layers"])

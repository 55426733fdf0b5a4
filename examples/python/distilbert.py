"""A Hugging Face model in PyTorch. The first run downloads it (270 MB)."""

import torch
import transformers

import stepbench

MODEL = "distilbert/distilbert-base-uncased"


@stepbench.setup
def encode(batch=1, text="Where does the time of one forward pass go?"):
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModel.from_pretrained(MODEL).eval()

    @torch.inference_mode()
    def step():
        with stepbench.span("tokenize", "input"):
            tokens = tokenizer([text] * batch, return_tensors="pt")
        return model(**tokens)

    return stepbench.Workload(step, items_per_step=batch, items="texts")


@stepbench.setup
def train(batch=4, tokens=64):
    """Fine-tuning for classification, on random tokens."""
    model = transformers.AutoModelForSequenceClassification.from_pretrained(MODEL).train()
    optimizer = torch.optim.AdamW(model.parameters())
    ids, labels = torch.randint(30_000, (batch, tokens)), torch.randint(2, (batch,))

    def step():
        loss = model(ids, labels=labels).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    return step


if __name__ == "__main__":
    print(stepbench.run(encode, warmup=3, iters=30))

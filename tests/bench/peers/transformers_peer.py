"""Times ESM-2's contact prediction in `transformers`, and prints JSON for each sequence."""

import argparse
import json
import resource
import time

import torch
from transformers import AutoTokenizer, EsmModel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", nargs="+", help="from the shortest, for the memory figures")
    parser.add_argument("--model", required=True)
    parser.add_argument("--mode", choices=["float32", "bfloat16"], required=True)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    tokeniser = AutoTokenizer.from_pretrained(options.model, local_files_only=True)
    # Only the eager attention gives its maps.
    model = EsmModel.from_pretrained(
        options.model,
        local_files_only=True,
        add_pooling_layer=False,
        attn_implementation="eager",
        dtype=getattr(torch, options.mode),
    ).to(options.device)

    def seconds_for(sequence: str) -> float:
        start = time.perf_counter()
        tokens = tokeniser(sequence, return_tensors="pt").to(options.device)
        with torch.inference_mode():
            model.predict_contacts(tokens["input_ids"], tokens["attention_mask"]).cpu()
        return time.perf_counter() - start

    results: list[dict[str, float]] = []
    for sequence in options.sequences:
        times = [seconds_for(sequence)]
        # The first call of all is slow, and later ones at a new length only a little.
        while len(times) < (1 if results else 2) or (len(times) < 4 and sum(times) < 3):
            times.append(seconds_for(sequence))
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        results.append({"seconds": min(times), "megabytes": megabytes})
    print(json.dumps(results))


if __name__ == "__main__":
    main()

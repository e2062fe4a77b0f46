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

    results = []
    for sequence in options.sequences:
        seconds = min(seconds_for(sequence) for _ in range(3))
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        results.append({"seconds": seconds, "megabytes": megabytes})
    print(json.dumps(results))


if __name__ == "__main__":
    main()

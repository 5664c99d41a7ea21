#!/usr/bin/env bash
# shellcheck source=serve/common.sh
. "$(dirname "$0")/../common.sh"

use_vllm
install_in_engine transformers==5.23.0 ninja
serve_vllm --max-model-len 32768 --model-impl transformers --max-num-batched-tokens 16384 \
    --limit-mm-per-prompt '{"image":1}' --speculative-config '{"method":"mtp","num_speculative_tokens":3}'

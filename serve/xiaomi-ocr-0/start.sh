#!/usr/bin/env bash
# shellcheck source=serve/common.sh
. "$(dirname "$0")/../common.sh"

use_vllm
fetch_code
serve_vllm --gpu-memory-utilization 0.8 --dtype bfloat16 --generation-config vllm

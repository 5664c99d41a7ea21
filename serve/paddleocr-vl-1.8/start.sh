#!/usr/bin/env bash
HOOK=$(dirname "$0")/../paddleocr-vl-1.6/hook.py
PIPELINE_VERSION=v1.8
PADDLEX=3.8.0
# shellcheck source=serve/paddleocr-vl-1.6/start.sh
. "$(dirname "$0")/../paddleocr-vl-1.6/start.sh"

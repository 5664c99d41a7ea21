FROM nvidia/cuda:12.6.3-cudnn-runtime-ubuntu22.04
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl libgl1 libglib2.0-0 python3-pip && rm -rf /var/lib/apt/lists/*
COPY conf/system /opb/conf/system
COPY serve /opb/serve
ENV OPB_WORK=/opb/work OPB_HOST=0.0.0.0
RUN OPB_STAGE=install bash /opb/serve/monkeyocr/start.sh
ENTRYPOINT ["bash", "/opb/serve/monkeyocr/start.sh"]

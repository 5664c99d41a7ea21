FROM vllm/vllm-openai:v0.22.1
COPY conf/system /opb/conf/system
COPY serve /opb/serve
ENV OPB_WORK=/opb/work OPB_HOST=0.0.0.0
RUN OPB_STAGE=install bash /opb/serve/xiaomi-ocr-0/start.sh
ENTRYPOINT ["bash", "/opb/serve/xiaomi-ocr-0/start.sh"]

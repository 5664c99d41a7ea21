defaults: [_served-pipeline, _self_]
name: pp-structurev3
about:
  title: PP-StructureV3
  note: "Runs on the CPU, in minutes a page. Its 13 models are downloaded unpinned, so `revision` is the package's release."
recipe: pp-structurev3
weights: PaddlePaddle/PP-StructureV3
revision: paddlex-3.7.2
code: paddleocr==3.7.0
image: {dpi: 144}
grammar: {frame: null, fields: [block_label, block_bbox, block_content]}

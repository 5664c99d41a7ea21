defaults: [paddleocr-vl-1.6, _self_]
name: paddleocr-vl-1.8
about: {title: PaddleOCR-VL-1.8, parameters: null}
recipe: paddleocr-vl-1.8
weights: PaddlePaddle/PaddleOCR-VL-1.8
revision: ca6cbfe01cd8f7a226fdc4d0fcfed35f81695e0f
code: paddleocr==3.8.0

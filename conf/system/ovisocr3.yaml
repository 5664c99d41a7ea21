defaults: [_ovis, _self_]
name: ovisocr3
about: {title: OvisOCR3, parameters: 0.85B, note: "Its text and its blocks are two requests."}
recipe: ovisocr3
weights: ATH-MaaS/OvisOCR3
revision: 4833d5d2afa6e769ee933f024504d67ace80a24c
blocks_grammar: {reader: json, fields: [category, bbox, content]}

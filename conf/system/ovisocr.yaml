defaults: [_ovis, _self_]
name: ovisocr
about: {title: OvisOCR, parameters: 1.4B, note: "No layout. Unconfirmed: that its prompt is found in its model card."}
recipe: ovisocr
weights: ATH-MaaS/OvisOCR
revision: 7b4601993131f971fb68363789ed17f55172096d

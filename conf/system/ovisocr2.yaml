defaults: [_ovis, _self_]
name: ovisocr2
about: {title: OvisOCR2, parameters: 0.85B, note: "No layout. Unconfirmed: that its prompt is found in its model card."}
recipe: ovisocr2
weights: ATH-MaaS/OvisOCR2
revision: cbdede82e048659b83310476ff807da825f8fe78

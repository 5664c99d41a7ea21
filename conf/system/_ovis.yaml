# What the OvisOCR models share.
defaults: [_served-chat, _self_]
image: {long_edge: 2048}
body:
  max_tokens: 16384
  mm_processor_kwargs: {images_kwargs: {min_pixels: 200704, max_pixels: 8294400}}
  chat_template_kwargs: {enable_thinking: false}
grammar:
  reader: markdown
  rewrite: [['<img src="images/bbox_[\d_]+\.jpg" ?/?>', '']]

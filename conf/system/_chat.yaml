# The options of every chat model.
_target_: opb.systems.chat.system.Chat
about: {title: "", weights: closed}  # without a title, the model's id is shown
# Dollars for a million tokens. It counts only for price.model, so change the two together.
# A plan's estimate is for requests of tokens_in and tokens_out, until there are stored answers to go by.
price: {model: null, date: null, input: null, output: null, tokens_in: 4000, tokens_out: 3000}
max_tokens: 32000  # reasoning included
reasoning_effort: null  # null is the model's own default
long_edge: 2048  # pixels; a PDF is drawn at this size, and a larger image is shrunk to it
max_patches: null  # shrink until this many squares of patch_size pixels cover the image, as the vendor would
patch_size: 32
max_image_bytes: 3700000  # a larger image is sent as JPEG, and shrunk if need be
detail: high
boxes: grid  # `grid` asks for [ymin, xmin, ymax, xmax] from 0 to 1000, `pixels` for [x0, y0, x1, y1]
html_prompt: null  # null is opb's own
blocks_prompt: null
extra_body: null  # more fields for the request
headers: null  # more HTTP headers; never a key

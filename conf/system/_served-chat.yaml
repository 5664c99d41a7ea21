defaults: [_served, _self_]
_target_: opb.systems.served.chat.ChatModel
prompt: null  # null is the vendor's, which the server imports
prompt_first: false  # before the image
prompt_as_system: null  # true sends the prompt as the system's message, and the image alone
system_prompt: null
blocks_grammar: null  # with one, the blocks take a second request
body: {temperature: 0}  # fields of the request
retry_when: []  # among cut, loop, sparse and front_matter
retries: []  # what changes in the body, for each further attempt
logprobs: null  # a number keeps each token's log-probability, with that many alternatives

# The options of every parsing service.
about: {weights: closed}
base_url: null
key_env: null
# Dollars for a page, and for a credit where the vendor bills in those. The first counts only for price.model.
# Where pages differ, `page` is the typical cost and `most` is what the budget allows for.
price: {model: null, date: null, page: null, most: null, credit: null}
extra: null  # more of the vendor's own options, laid over those that opb sends

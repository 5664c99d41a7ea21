"""The HTML report: static files that open from disk, without a network, and can be published as they are."""

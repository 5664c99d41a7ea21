"""From a folder of documents to a recommendation: `opb.pick.trial.pick`. docs/choose-a-parser.md walks through it."""

"""`opb review`: the same report, served on loopback, with editing of the dataset's gold."""

"""The test types. Each is one record with one `failure` method, in the module of its family."""

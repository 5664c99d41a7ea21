"""Make tests from what is known about a page: `questions.derive(page_id, [evidence])`."""

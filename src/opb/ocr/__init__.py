"""What a page's pixels say. `writing` needs no extra; the other modules need RapidOCR."""

"""What a parser wrote, read into one page model: Markdown, HTML, LaTeX, labels and loose JSON."""

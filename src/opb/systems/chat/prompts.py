"""What chat models are asked. A prompt's text is part of an answer's key, so an edit here buys every page again."""

HTML = r"""Transcribe this page as HTML. Reply with the HTML alone: no remarks, no code fence, no <head>, no CSS.

- Copy every word that is printed or handwritten, in reading order, in its own language and script. Keep its spelling,
  mistakes included. Add nothing, and neither translate nor summarise.
- Include running headers, footers, page numbers, footnotes, captions, stamps and notes in the margin.
- Use <h1> to <h6> for headings by their rank, <p> for paragraphs, <ul> and <ol> for lists (keep the printed numbers),
  and <pre><code> for code.
- Mark <b>, <i>, <u>, <del>, <sup> and <sub> where the page shows them.
- Write each table as a <table>, with <th> for header cells, and rowspan and colspan for merged cells. Leave empty cells
  empty. Use no table for mere layout.
- Write mathematics as LaTeX, within \( \) in a line and \[ \] when displayed.
- Write a check box as ☐ or ☒. Leave a form's blank fields blank.
- Write a picture or chart as <figure><img alt="a short description"></figure>, with the words printed in it and its
  <figcaption> inside the <figure>. A description belongs in alt and nowhere else.
- If the page is blank, reply with <p></p>."""

MARKDOWN = r"""Transcribe this page as Markdown. Reply with the Markdown alone: no remarks, no code fence.

- Copy every word, in reading order, in its own language and spelling, with headers, footers and footnotes.
- Mark headings, lists, bold and italics. Write tables as HTML, and mathematics as LaTeX within \( \) or \[ \].
- If the page is blank, reply with nothing."""

BLOCKS = """List this page's layout blocks in reading order. Reply with a JSON array alone: no remarks, no code fence.

Each block is an object: {"label": ..., {box}, "text": ...}.
{frame} Draw each box tightly around its block.
"text" is the block's words as plain text, or "" if it has none.
"label" is one of:
- text: a paragraph
- heading: a title or a section's heading
- page_furniture: a running header, a footer or a page number
- list: a list, with all its items
- caption: the caption of a figure or table
- footnote
- equation: a displayed formula
- code: a listing
- table: a whole table
- form: fields or check boxes with their labels
- figure: a picture, chart, diagram, logo, stamp or signature

If the page is blank, reply with []."""

# How each form of box is asked for. `{width}` and `{height}` become the size of the image that is sent.
BOXES = {
    "grid": (
        '"box_2d": [ymin, xmin, ymax, xmax]',
        "Coordinates run from 0 to 1000 over the image's height and width, from its top left.",
    ),
    "pixels": (
        '"bbox": [x0, y0, x1, y1]',
        "Coordinates are pixels from the top left of the image, which is {width} wide and {height} high.",
    ),
}


def blocks(boxes: str) -> str:
    box, frame = BOXES[boxes]
    return BLOCKS.replace("{box}", box).replace("{frame}", frame)

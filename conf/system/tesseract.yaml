name: tesseract
_target_: opb.systems.local.tesseract.Tesseract
about: {title: Tesseract, weights: open, run_for_real: true, note: "OCR without tables. Needs the program tesseract."}
language: eng  # or several, as in eng+deu
dpi: 300  # for PDFs
psm: 3  # Tesseract's page segmentation mode; 1 also finds the page's orientation

site_name: spacy-mdrnn
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
hooks: [scripts/docs_site.py]
plugins: [search]
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
markdown_extensions: [tables, pymdownx.superfences, {toc: {permalink: true}}]
nav:
  - Start: [index.md, tutorial.md]
  - Use: [components.md, linker.md, predict.md, pseudonyms.md, redaction.md, raw-text.md]
  - Train:
      [data.md, training.md, labelling.md, teachers.md, evaluation.md, your-language.md, project.md]
  - Reference:
      [commands.md, api.md, reference.md, formats.md, benchmarks.md, en_mg_web.md, en_mg_literary.md,
       de_mg_web.md, changelog.md, contributing.md, development.md]
  - The papers: [recurrent.md, mgepn.md]

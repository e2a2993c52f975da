# pip install -e '.[docs]' && mkdocs serve
site_name: samehand
site_dir: build/manual
strict: true
use_directory_urls: false
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
hooks: [.ci/manual.py]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/sources]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
nav:
  - README.md
  - how-it-works.md
  - Guides:
      - guides/officer.md
      - guides/examiner.md
      - guides/scholar.md
      - guides/engineer.md
  - Tasks:
      - app.md
      - walkthrough.md
      - examiner.md
      - messages.md
      - screening.md
      - attribution.md
      - collections.md
      - linking.md
      - scale.md
      - scheduling.md
      - api.md
  - Reference:
      - reference.md
      - config.md
      - inputs.md
      - corpora.md
      - own-prose.md
      - formats.md
  - Methods and measurements:
      - method.md
      - MODEL_CARD.md
      - other-methods.md
      - paper.md
      - study.md
      - accuracy.md
      - speed.md
  - Development:
      - architecture.md
      - extending.md
      - licences.md
      - CHANGELOG.md

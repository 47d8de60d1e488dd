title: "spacy-mdrnn: flat and nested mentions"
description: >-
  Converts a corpus, trains `mention_detector` and `span_proposer` on it, scores them, and
  packages them as one pipeline. Overrides need the project folder first:
  `python -m spacy project run all . --vars.corpus litbank`.

vars:
  # sample, litbank, litbank-mentions, gum, dutch, germeval, conll2003, ace2005, ontonotes, or any
  # other name for your own files: train.*, dev.* and test.*, in the data folder or in its
  # subfolder of that name.
  corpus: "sample"
  # litbank, gum and dutch are downloaded into this folder if it lacks them.
  data: "assets"
  host: "https://github.com"
  encoding: "utf-8"
  # auto is nl for dutch, de for germeval, and en for all else.
  lang: "auto"
  # A pipeline with word vectors, by name or folder, such as en_core_web_lg.
  vectors: "null"
  # Or a pipeline to start from, such as en_mg_web, which brings its own vectors.
  base: "null"
  # true trains on the mentions' heads in place of their extents.
  heads: "false"
  # For the optional step `vectors`: plain text to train them on, or another tool's vectors.
  vectors_from: "assets/text"
  vectors_method: "skip-gram"
  # auto is the configs' max_steps, or a short run for the sample.
  steps: "auto"
  gpu_id: -1
  name: "mentions"
  version: "0.1.0"
  text: "The mayor of Ghent met her."
  # For the step `extend`: a trained pipeline, the folder to write, and the labels that the
  # corpus was annotated for, if not all and if it does not say so itself.
  source: "training/sample/combined"
  extended: "training/extended"
  covers: ""
  # For the workflows `papers` and `domains`: see docs/project.md.
  folds: 5
  rows: "all"
  seeds: 1
  transformer: "FacebookAI/roberta-base"
  bfloat16: "false"
  jobs: 1
  vectors_en: "en_core_web_lg"
  vectors_nl: "nl_core_news_md"
  # For the workflow `distill`: the text, and how much of it is labelled.
  plain_text: "assets/text"
  words: 650000

directories: ["corpus", "training", "metrics", "packages"]

workflows:
  all:
    - convert
    - train-detector
    - train-proposer
    - assemble
    - evaluate
    - package
    - show
  distill:
    - convert
    - train-teacher
    - distill-students
    - evaluate-students
  papers:
    - experiments
  domains:
    - cross-domain

# A step with quotation marks runs through `unquoted`, which Windows needs.
commands:
  # It always runs, as it cannot list its inputs. Training is skipped if nothing changed.
  - name: convert
    help: "Convert the corpus, and copy the configs beside it with its language filled in"
    script:
      - >-
        python -m scripts.unquoted
        -m scripts.project convert "${vars.corpus}" "${vars.data}"
        "corpus/${vars.corpus}" --lang ${vars.lang} --encoding ${vars.encoding}
        --steps ${vars.steps} --host "${vars.host}" --heads ${vars.heads}

  - name: vectors
    help: "Optional: make word vectors, to be named as --vars.vectors vectors/CORPUS"
    script:
      - >-
        python -m scripts.unquoted
        -m scripts.project vectors "${vars.corpus}" "${vars.vectors_from}"
        "vectors/${vars.corpus}" --lang ${vars.lang} --encoding ${vars.encoding}
        --method ${vars.vectors_method}
    deps:
      - ${vars.vectors_from}
    outputs:
      - vectors/${vars.corpus}

  - name: train-detector
    help: "Train mention_detector on the outermost mentions"
    script:
      - >-
        python -m scripts.unquoted
        -m spacy train corpus/${vars.corpus}/mention_detector.cfg
        --output training/${vars.corpus}/mention_detector --gpu-id ${vars.gpu_id}
        --paths.train corpus/${vars.corpus}/train.spacy
        --paths.dev corpus/${vars.corpus}/dev.spacy --paths.vectors "${vars.vectors}"
        --paths.base "${vars.base}"
    deps:
      - corpus/${vars.corpus}/mention_detector.cfg
      - corpus/${vars.corpus}/train.spacy
      - corpus/${vars.corpus}/dev.spacy
    outputs:
      - training/${vars.corpus}/mention_detector/model-best

  - name: train-proposer
    help: "Train span_proposer on all mentions"
    script:
      - >-
        python -m scripts.unquoted
        -m spacy train corpus/${vars.corpus}/span_proposer.cfg
        --output training/${vars.corpus}/span_proposer --gpu-id ${vars.gpu_id}
        --paths.train corpus/${vars.corpus}/train.spacy
        --paths.dev corpus/${vars.corpus}/dev.spacy --paths.vectors "${vars.vectors}"
        --paths.base "${vars.base}"
    deps:
      - corpus/${vars.corpus}/span_proposer.cfg
      - corpus/${vars.corpus}/train.spacy
      - corpus/${vars.corpus}/dev.spacy
    outputs:
      - training/${vars.corpus}/span_proposer/model-best

  # It always runs. It lists no outputs, so that nothing touches a folder that it refuses.
  - name: extend
    help: "Optional: go on training --vars.source on the converted corpus, with any new labels"
    script:
      - >-
        python -m scripts.unquoted
        -m scripts.project extend "${vars.source}" corpus/${vars.corpus}
        "${vars.extended}" --covers "${vars.covers}" --steps ${vars.steps}
        --gpu-id ${vars.gpu_id}

  - name: assemble
    help: "Join the two components in one pipeline"
    script:
      - >-
        python -m spacy assemble corpus/${vars.corpus}/combined.cfg
        training/${vars.corpus}/combined
        --paths.mention_detector training/${vars.corpus}/mention_detector/model-best
        --paths.span_proposer training/${vars.corpus}/span_proposer/model-best
    deps:
      - corpus/${vars.corpus}/combined.cfg
      - training/${vars.corpus}/mention_detector/model-best
      - training/${vars.corpus}/span_proposer/model-best
    outputs:
      - training/${vars.corpus}/combined

  - name: evaluate
    help: "Score both components on the test set"
    script:
      - >-
        python -m spacy_mdrnn evaluate training/${vars.corpus}/combined
        corpus/${vars.corpus}/test.spacy --output metrics/${vars.corpus}.json
        --html metrics/${vars.corpus}.html --train corpus/${vars.corpus}/train.spacy
    deps:
      - training/${vars.corpus}/combined
      - corpus/${vars.corpus}/test.spacy
    outputs:
      - metrics/${vars.corpus}.json
      - metrics/${vars.corpus}.html

  - name: package
    help: "Build the pipeline's wheel"
    script:
      - >-
        python -m scripts.project package training/${vars.corpus}/combined
        packages/${vars.corpus} ${vars.name} ${vars.version}
    deps:
      - training/${vars.corpus}/combined
    outputs:
      - packages/${vars.corpus}

  - name: show
    help: "Load the wheel by name, and show its nested output"
    script:
      - >-
        python -m scripts.unquoted
        -m scripts.project show packages/${vars.corpus} "${vars.text}"
    deps:
      - packages/${vars.corpus}

  - name: train-teacher
    help: "Fine-tune --vars.transformer on the converted corpus"
    script:
      - >-
        python -m scripts.unquoted
        -m spacy train corpus/${vars.corpus}/span_proposer_trf.cfg
        --output training/${vars.corpus}/teacher --gpu-id ${vars.gpu_id}
        --paths.train corpus/${vars.corpus}/train.spacy
        --paths.dev corpus/${vars.corpus}/dev.spacy
        --paths.transformer "${vars.transformer}" --system.bfloat16 ${vars.bfloat16}
    deps:
      - corpus/${vars.corpus}/span_proposer_trf.cfg
      - corpus/${vars.corpus}/train.spacy
      - corpus/${vars.corpus}/dev.spacy
    outputs:
      - training/${vars.corpus}/teacher/model-best

  # It always runs, and itself keeps the teacher's labels.
  - name: distill-students
    help: "Let the teacher label --vars.plain_text, and train both components on that"
    script:
      - >-
        python -m scripts.unquoted
        -m scripts.project distill training/${vars.corpus}/teacher/model-best
        "${vars.plain_text}" corpus/${vars.corpus} training/${vars.corpus}/distilled
        --words ${vars.words} --vectors "${vars.vectors}" --base "${vars.base}"
        --encoding ${vars.encoding}
        --jobs ${vars.jobs} --bfloat16 ${vars.bfloat16} --gpu-id ${vars.gpu_id}

  - name: evaluate-students
    help: "Score both students on the test set"
    script:
      - >-
        python -m spacy_mdrnn evaluate training/${vars.corpus}/distilled/mention_detector/model-best
        corpus/${vars.corpus}/test.spacy --output metrics/${vars.corpus}-distilled-detector.json
      - >-
        python -m spacy_mdrnn evaluate training/${vars.corpus}/distilled/span_proposer/model-best
        corpus/${vars.corpus}/test.spacy --output metrics/${vars.corpus}-distilled-proposer.json

  # It always runs, and itself keeps the rows that are finished.
  - name: experiments
    help: "Run both papers' experiments, and write their tables"
    script:
      - >-
        python -m scripts.unquoted
        -m benchmarks papers --data "${vars.data}" --rows "${vars.rows}"
        --jobs ${vars.jobs} --steps ${vars.steps} --vectors-en "${vars.vectors_en}"
        --vectors-nl "${vars.vectors_nl}" --seeds ${vars.seeds}
        --transformer "${vars.transformer}" --bfloat16 ${vars.bfloat16}
        --output training/papers

  # It always runs, and itself keeps the cells that are finished.
  - name: cross-domain
    help: "Run the recurrent paper's cross-domain tables, for --vars.corpus gum or ace2005"
    script:
      - >-
        python -m scripts.unquoted
        -m benchmarks domains --corpus ${vars.corpus} --data "${vars.data}"
        --vectors "${vars.vectors_en}" --folds ${vars.folds} --steps ${vars.steps}
        --jobs ${vars.jobs} --output training/domains/${vars.corpus}

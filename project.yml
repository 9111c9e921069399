title: "spacy_bicoref"
description: "Chinese pronoun resolution and coreference for spaCy, with the help of English"

vars:
  # A copy of assets/upstream, as a folder or a URL, to take the third-party files from. BICOREF_MIRROR does the same.
  mirror: ""
  # How long a network trains, after its texts are encoded. A short run reads only part of the corpus.
  minutes: 60
  # What `evaluate`, `ablate`, `benchmark` and `package` work on. `dev` may list several files. `weights` is a network's
  # file or a ranker's; a report that needs the other kind too takes the bundled one.
  weights: "spacy_bicoref/weights/network-fast.npz"
  config: "configs/fast.cfg"
  dev: "assets/corpus/open-dev.standoff.jsonl assets/corpus/written-dev.jsonl"
  texts: "assets/corpus/open-dev.standoff.jsonl"

directories: ["training", "training/tables", "packages"]

workflows:
  train: ["fetch", "fit-fast"]
  train-accurate: ["fetch", "fit-accurate"]
  train-ranker: ["fetch", "fit-english", "fit-ranker"]
  train-ranker-accurate: ["fetch", "fit-english", "fit-ranker-accurate"]
  train-sieves: ["fetch", "fit-sieves"]
  evaluate: ["fetch", "report-pronouns", "report-sieves"]

commands:
  - name: "fetch"
    help: "Verify the third-party files, and fetch any that is missing or changed"
    script:
      - 'python -m scripts fetch --mirror "${vars.mirror}"'

  - name: "fit-fast"
    help: "Thin the accurate network into the fast one, resuming where a run stopped"
    script:
      - "python -m scripts fit-fast --minutes ${vars.minutes} --output training/network-fast.npz"

  - name: "fit-accurate"
    help: "Encode the corpus and train the accurate network, resuming where a run stopped"
    script:
      - "python -m scripts fit-accurate --minutes ${vars.minutes} --output training/network-accurate.npz"

  - name: "fit-english"
    help: "Fit the English resolver on OntoGUM, LitBank and GAP"
    script:
      - "python -m scripts fit-english --output training/english.npz"
    deps: ["scripts/english_resolver.py", "spacy_bicoref/training/upstream.json"]
    outputs: ["training/english.npz"]

  - name: "fit-ranker"
    help: "Parse, translate, align, fit and tune the fast ranker and the 2014 resolvers"
    script:
      - "python -m scripts fit-ranker configs/fast.cfg --output training/fast.npz"
    deps: ["training/english.npz"]

  - name: "fit-ranker-accurate"
    help: "The same for the accurate ranker, resuming from cached encodings"
    script:
      - "python -m scripts fit-ranker configs/accurate.cfg --output training/accurate.npz"
    deps: ["training/english.npz"]

  - name: "fit-sieves"
    help: "Count lexical pairs and tune the Chinese and English sieves"
    script:
      - >-
        python -m spacy_bicoref train-sieves chinese --output training/sieves-zh.npz --cache training/cache
        --train assets/corpus/open-train.standoff.jsonl --train assets/corpus/written-train.jsonl
        --dev assets/corpus/open-dev.standoff.jsonl --dev assets/corpus/written-dev.jsonl
        --accurate spacy_bicoref/weights/accurate.npz
      - >-
        python -m spacy_bicoref train-sieves english --output training/sieves-en.npz --cache training/cache
        --upstream assets/upstream

  - name: "report-pronouns"
    help: "Print the paper's Tables 2 and 3 with the network's rows, and the English resolver on GAP"
    script:
      - "python -m scripts report pronouns ${vars.weights} ${vars.dev}"

  - name: "report-sieves"
    help: "Print the slides' ablation table, and the English sieves' figures"
    script:
      - >-
        python -m scripts report chinese-sieves
        --dev assets/corpus/open-dev.standoff.jsonl --dev assets/corpus/written-dev.jsonl
      - "python -m scripts report english-sieves"

  - name: "ablate"
    help: "Train the ranker again without the English resolver, and without the English side"
    script:
      - "python -m scripts report ablation ${vars.config} ${vars.weights} ${vars.dev}"

  - name: "benchmark"
    help: "Print speed and memory against the bare pipeline, at one and ten times the size"
    script:
      - "python -m scripts report speed ${vars.texts} --weights ${vars.weights}"
      - "python -m scripts report speed ${vars.texts} --weights ${vars.weights} --only fast --only sieves --one-doc"

  - name: "package"
    help: "Build an installable pipeline: zh_core_web_sm with the resolver"
    script:
      - "python -m scripts package ${vars.weights}"

  - name: "teach"
    help: "Label raw text with the accurate ranker, and distil word traits from it"
    script:
      - >-
        python -m scripts teach spacy_bicoref/weights/accurate.npz
        --labels training/tables/taught.standoff.jsonl --traits training/tables/word_traits.npz

  - name: "tables"
    help: "Rebuild the word tables"
    script:
      - "python -m scripts build dictionary --output training/tables/dictionary.npz"
      - "python -m scripts build english-gender --output training/tables/english_gender.npz"
      - "python -m scripts build aligner --output training/tables/aligner.npz"
      - "python -m scripts build rehearsal --output training/tables/rehearsal.jsonl"
      - "python -m scripts build words --output training/tables/words.npz"
      - >-
        python -m scripts build word-lists --output training/tables/sieves-words.npz
        assets/corpus/everyday-train.jsonl assets/corpus/more-open-train.standoff.jsonl
        assets/corpus/open-train.standoff.jsonl assets/corpus/passages-train.jsonl assets/corpus/written-train.jsonl

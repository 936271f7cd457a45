title: "spacy-ssprpn"
description: "Constituency trees and semantic roles for spaCy: data, training, scores and packages."

vars:
  # A folder with the unpacked repositories and nltk/*.zip, to use instead of downloading.
  mirror: ""
  # For `train` and `package`.
  config: "configs/parser.cfg"
  train: "corpus/ewt-train.spacy"
  dev: "corpus/ewt-dev.spacy"
  model: "training/model"
  package_name: "ssprpn_model"
  package_version: "0.0.1"
  # For `parser`, `unsupervised` and `few-shot`: a folder of .txt files and its language.
  # With both empty, the preset's text.
  preset: "configs/unsupervised/two-cores.cfg"
  text: ""
  lang: ""
  unsupervised_model: "training/unsupervised-model"
  # For `distil`: the model that labels, a folder of .txt files, and how many words to label.
  teacher: "large"
  distil_text: "corpus/text"
  distil_words: 1200000
  distil_craft_words: 100000
  processes: 2
  # For `rebuild`: the processes that share the GPU while labelling.
  gpu_processes: 10
  # For `parser` and `few-shot`: a bracket file, a folder of them, or a .spacy file.
  trees: ""
  # For `parser`: the time for training (empty: the preset's), `pretrained` or `from-scratch`, and the result.
  minutes: ""
  start: "pretrained"
  parser_model: "training/parser"
  few_shot_model: "training/few-shot-model"

directories: ["assets", "configs", "corpus", "metrics", "packages", "training"]

workflows:
  data: [fetch, prepare]
  parser: [learn, package-parser]
  unsupervised: [train-teachers, vote, self-train, package-unsupervised]
  distil: [fetch, prepare, fetch-prose, prepare-prose, label, train-student]
  # Both English models. Their training takes about 20 minutes on an H100.
  rebuild:
    - fetch
    - prepare
    - fetch-prose
    - prepare-prose
    - train-teacher
    - label-everything
    - train-large
    - train-english
    - train-fast
    - bundle
    - train-heads

commands:
  - name: fetch
    help: "Download the corpora and lexicons, or copy them from vars.mirror, and verify them"
    script:
      - 'python -m scripts fetch "--mirror=${vars.mirror}"'

  - name: prepare
    help: "Convert the corpora to .spacy files and raw text"
    script:
      - "python -m scripts prepare --overwrite"
    deps: [assets/manifest.json, assets/masc-dev.txt, assets/masc-test.txt]
    outputs:
      - corpus/ewt-train.spacy
      - corpus/ewt-dev.spacy
      - corpus/ewt-test.spacy
      - corpus/masc-dev.spacy
      - corpus/masc-test.spacy
      - corpus/wsj-sample.spacy
      - corpus/frame-examples.spacy
      - corpus/raw

  - name: fetch-prose
    help: "Download the further treebanks and the raw text that distillation needs"
    script:
      - 'python -m scripts fetch prose "--mirror=${vars.mirror}"'

  - name: prepare-prose
    help: "Convert those, remove overlaps with dev and test sets, and reshape gold sentences"
    script:
      - "python -m scripts prepare prose --overwrite"
    deps: [assets/prose-manifest.json, assets/everyday.txt, corpus/ewt-train.spacy]
    outputs: [corpus/held-out.spacy, corpus/reshaped.spacy, corpus/text, corpus/unseen-text]

  - name: languages-data
    help: "Download and convert the Japanese, Indonesian and Icelandic treebanks and raw text"
    script:
      - 'python -m scripts fetch languages "--mirror=${vars.mirror}"'
      - "python -m scripts prepare languages --overwrite"
    deps: [assets/languages-manifest.json]
    outputs: [corpus/raw/ja, corpus/raw/id, corpus/raw/is]

  - name: label
    help: "Label vars.distil_text with vars.teacher, and complete the gold data; resumes after a kill"
    script:
      - 'python -m spacy_ssprpn label "${vars.teacher}" corpus/everyday-train.spacy -o training/labels/everyday --processes ${vars.processes}'
      - 'python -m spacy_ssprpn label "${vars.teacher}" corpus/masc-trees-train.spacy -o training/labels/masc --processes ${vars.processes}'
      - 'python -m spacy_ssprpn label "${vars.teacher}" corpus/craft-train.spacy -o training/labels/craft --words ${vars.distil_craft_words} --processes ${vars.processes}'
      - 'python -m spacy_ssprpn label "${vars.teacher}" "${vars.distil_text}" -o training/labels/text --words ${vars.distil_words} --held-out corpus/held-out.spacy --processes ${vars.processes}'

  - name: train-student
    help: "Train the default model further on those labels, then quantise and calibrate it"
    script:
      - "python -m spacy_ssprpn train configs/student.cfg --output training/student"
    deps: [configs/student.cfg, training/labels]
    outputs: [training/student]

  - name: train-teacher
    help: "Train the model whose labels the bundled ones learn from; resumes after a kill"
    script:
      - "python -m spacy_ssprpn train configs/bundled/teacher.cfg --output training/teacher"
    deps: [configs/bundled/teacher.cfg, corpus/ewt-train.spacy, corpus/reshaped.spacy]
    outputs: [training/teacher]

  - name: label-everything
    help: "Label all the open text with that teacher, and complete the gold data"
    script:
      - "python -m spacy_ssprpn label training/teacher corpus/everyday-train.spacy -o training/taught/everyday"
      - "python -m spacy_ssprpn label training/teacher corpus/masc-trees-train.spacy -o training/taught/masc"
      - "python -m spacy_ssprpn label training/teacher corpus/craft-train.spacy -o training/taught/craft"
      - "python -m spacy_ssprpn label training/teacher corpus/text -o training/taught/text --held-out corpus/held-out.spacy --processes ${vars.gpu_processes}"

  - name: train-large
    help: "Train the large model's adapters and heads"
    script:
      - "python -m spacy_ssprpn train configs/bundled/large.cfg --output training/large"
    deps: [configs/bundled/large.cfg, training/taught]
    outputs: [training/large]

  - name: train-english
    help: "Train the small model on the gold data, as the start of the default one"
    script:
      - "python -m spacy_ssprpn train configs/english.cfg --output training/english"
    deps: [configs/english.cfg, corpus/ewt-train.spacy, corpus/frame-examples.spacy]
    outputs: [training/english]

  - name: train-fast
    help: "Prune that model and train it on the teacher's labels"
    script:
      - "python -m spacy_ssprpn train configs/bundled/fast.cfg --output training/fast"
    deps: [configs/bundled/fast.cfg, training/english, training/taught]
    outputs: [training/fast]

  - name: bundle
    help: "Put both models into the package, with the sentences that fine-tuning rehearses"
    script:
      - "python -m scripts bundle training/fast spacy_ssprpn/bundled/en --overwrite"
      - "python -m scripts bundle training/large/adapters spacy_ssprpn/bundled/large --overwrite"
      - "python -c \"import shutil; shutil.copy('corpus/rehearsal.txt.gz', 'spacy_ssprpn/bundled/rehearsal/sentences.txt.gz')\""

  - name: train-heads
    help: "Train the factuality head and the pronoun resolver on each bundled English encoder"
    script:
      - 'python -m scripts fit-factuality "--mirror=${vars.mirror}"'
      - 'python -m scripts fit-factuality --model large "--mirror=${vars.mirror}"'
      - 'python -m scripts train-pronouns "--mirror=${vars.mirror}"'
      - 'python -m scripts train-pronouns --large "--mirror=${vars.mirror}"'

  - name: train-multilingual
    help: "Rewrite English data in other word orders, and train and bundle the multilingual model"
    script:
      - "python -m scripts reorder --labels training/taught --overwrite"
      - "python -m spacy_ssprpn train configs/bundled/multilingual.cfg --output training/multilingual"
      - "python -m scripts bundle training/multilingual/adapters spacy_ssprpn/bundled/multilingual --overwrite"
    deps: [configs/bundled/multilingual.cfg, training/taught]

  - name: label-unseen
    help: "Label the text that no bundled model trains on, for fitting ADUT"
    script:
      - 'python -m spacy_ssprpn label "${vars.teacher}" corpus/unseen-text -o training/labels/unseen --words 110000 --held-out corpus/held-out.spacy --processes ${vars.processes}'

  - name: train
    help: "Train vars.config on vars.train into vars.model; resumes after a kill"
    script:
      - 'python -m spacy_ssprpn train "${vars.config}" --output "${vars.model}" --paths.train "${vars.train}" --paths.dev "${vars.dev}"'
    deps: ["${vars.config}", "${vars.train}", "${vars.dev}"]
    outputs: ["${vars.model}"]

  - name: train-scratch-labeller
    help: "Train a role labeller with no pretrained encoder"
    script:
      - "python -m spacy_ssprpn train configs/labeller.cfg --output training/scratch-labeller"
    deps: [configs/labeller.cfg, corpus/ewt-train.spacy]
    outputs: [training/scratch-labeller]

  - name: train-boundaries
    help: "Train the sentence-boundary model into the package"
    script:
      - "python -m scripts train-boundaries spacy_ssprpn/bundled/boundaries --overwrite"
    deps: [corpus/ewt-train.spacy, corpus/masc-trees-train.spacy, corpus/craft-train.spacy]
    outputs: [spacy_ssprpn/bundled/boundaries]

  - name: evaluate
    help: "Score the bundled components on the test sets"
    script:
      - "python -m spacy_ssprpn evaluate corpus/ewt-test.spacy --output metrics/ewt-test.json --overwrite"
      - "python -m spacy_ssprpn evaluate corpus/masc-test.spacy --verbs-only --output metrics/masc-test.json --overwrite"
      - "python -m spacy_ssprpn evaluate corpus/ewt-test.spacy --model large --output metrics/large-ewt-test.json --overwrite"
      - "python -m spacy_ssprpn evaluate corpus/masc-test.spacy --model large --verbs-only --output metrics/large-masc-test.json --overwrite"
    deps: [corpus/ewt-test.spacy, corpus/masc-test.spacy]

  - name: evaluate-prose
    help: "Score the bundled components on raw text, other treebanks and unseen verbs"
    script:
      - "python -m spacy_ssprpn evaluate corpus/craft-dev.spacy --output metrics/craft-dev.json --overwrite"
      - "python -m spacy_ssprpn evaluate corpus/masc-trees-test.spacy --output metrics/masc-trees-test.json --overwrite"
      - "python -m scripts evaluate-prose"
      - "python -m scripts score-invariance"

  - name: benchmark
    help: "Measure speed and memory on one core, beside en_core_web_sm"
    script:
      - "python -m scripts benchmark corpus/unseen-text --scale corpus/raw/brown.txt"
    deps: [corpus/unseen-text, corpus/raw/brown.txt]

  - name: measure-answers
    help: "Score and time the events, triples and heads of the bundled model"
    script:
      - "python -m scripts measure-answers"

  - name: package
    help: "Build an installable wheel from vars.model, in packages/"
    script:
      - 'python -m spacy package "${vars.model}" packages --name "${vars.package_name}" --version "${vars.package_version}" --build wheel --force'
    deps: ["${vars.model}"]

  - name: adut-lexicon
    help: "Compile ADUT's tables of PropBank, VerbNet, WordNet and word clusters"
    script:
      - "python -m scripts adut lexicon spacy_ssprpn/bundled/adut --overwrite"

  - name: adut-spelling
    help: "Count the words and word pairs that respelling uses"
    script:
      - "python -m scripts adut spelling spacy_ssprpn/bundled/adut --overwrite"

  - name: build-parts
    help: "Compile the table of participants' parts from PropBank's frame files"
    script:
      - "python -m scripts build-parts"

  - name: train-bio-tagger
    help: "Train a plain BIO tagger, as a black-box base for ADUT"
    script:
      - "python -m scripts adut train-tagger training/bio-tagger.safetensors --train corpus/ewt-train.spacy --overwrite"
    deps: [corpus/ewt-train.spacy]
    outputs: [training/bio-tagger.safetensors]

  - name: adut-fit
    help: "Fit ADUT's profile for the default model, and one for taggers; after label-unseen and train-bio-tagger"
    script:
      - "python -m spacy_ssprpn adut fit spacy_ssprpn/bundled/adut --train corpus/ewt-train.spacy --labels training/labels/unseen --budget 0.06 --least-gain 1 --overwrite"
      - "python -m scripts adut --tagger training/bio-tagger.safetensors fit training/tags-profile --base tagger --train corpus/ewt-train.spacy --labels training/labels/unseen --words 80000 --budget 1 --any-tagger --overwrite"

  - name: adut-ablation
    help: "Measure ADUT on the default model, a weak tagger, a strong one, and misspelt text"
    script:
      - "python -m spacy_ssprpn adut ablate metrics/adut-bundled.json corpus/masc-dev.spacy corpus/ewt-dev.spacy --overwrite"
      - "python -m scripts adut --tagger training/bio-tagger.safetensors ablate metrics/adut-tagger.json corpus/masc-test.spacy --base tagger --quick --overwrite"
      - "python -m spacy_ssprpn adut ablate metrics/adut-strong-tagger.json corpus/masc-dev.spacy --base large --tags-only --quick --overwrite"
      - "python -m scripts adut report metrics/adut-results.md metrics/adut-bundled.json metrics/adut-tagger.json metrics/adut-strong-tagger.json --overwrite"
      - "python -m scripts adut measure-respell corpus/masc-test.spacy --verbs-only"

  - name: learn
    help: "Make vars.parser_model from vars.text, vars.trees or both; resumes after a kill"
    script:
      - 'python -m spacy_ssprpn learn "${vars.preset}" "--text=${vars.text}" "--trees=${vars.trees}" "--lang=${vars.lang}" "--minutes=${vars.minutes}" --${vars.start} --output "${vars.parser_model}"'

  - name: package-parser
    help: "Build an installable wheel from vars.parser_model, in packages/"
    script:
      - 'python -m spacy package "${vars.parser_model}" packages --name "${vars.package_name}" --version "${vars.package_version}" --build wheel --force'
    deps: ["${vars.parser_model}"]

  - name: train-teachers
    help: "Train the teachers of vars.preset on raw text"
    script:
      - 'python -m spacy_ssprpn train-teachers "${vars.preset}" "--text=${vars.text}" "--lang=${vars.lang}"'

  - name: vote
    help: "Combine the teachers' trees"
    script:
      - 'python -m spacy_ssprpn vote "${vars.preset}"'

  - name: self-train
    help: "Train a student on the vote's trees, and save it as vars.unsupervised_model"
    script:
      - 'python -m spacy_ssprpn self-train "${vars.preset}" --output "${vars.unsupervised_model}"'

  - name: package-unsupervised
    help: "Build an installable wheel from vars.unsupervised_model, in packages/"
    script:
      - 'python -m spacy package "${vars.unsupervised_model}" packages --name "${vars.package_name}" --version "${vars.package_version}" --build wheel --force'
    deps: ["${vars.unsupervised_model}"]

  - name: few-shot
    help: "Teach the student labels from the few trees in vars.trees, and save it as vars.few_shot_model"
    script:
      - 'python -m spacy_ssprpn few-shot "${vars.preset}" "--trees=${vars.trees}" --output "${vars.few_shot_model}"'

  - name: unsupervised-report
    help: "Run the presets for two cores, score them, and write tables and plots"
    script:
      - "python -m spacy_ssprpn train-teachers configs/unsupervised/two-cores.cfg"
      - "python -m spacy_ssprpn train-teachers configs/unsupervised/paper-small.cfg"
      - "python -m scripts unsupervised-report configs/unsupervised/two-cores.cfg configs/unsupervised/paper-small.cfg --output metrics/unsupervised --overwrite"

  - name: benchmark-teachers
    help: "Train the PRPN teachers of paper-small.cfg, and fail if one parses no better than chance"
    script:
      - "python -m scripts benchmark-teachers configs/unsupervised/paper-small.cfg"

  - name: languages-report
    help: "Run and score the presets for Japanese, Indonesian and Icelandic, and train on ICON"
    script:
      - "python -m spacy_ssprpn train-teachers configs/unsupervised/japanese.cfg"
      - "python -m scripts unsupervised-report configs/unsupervised/japanese.cfg --output metrics/japanese --overwrite"
      - "python -m spacy_ssprpn train-teachers configs/unsupervised/indonesian.cfg"
      - "python -m scripts unsupervised-report configs/unsupervised/indonesian.cfg --output metrics/indonesian --overwrite"
      - "python -m spacy_ssprpn train-teachers configs/unsupervised/icelandic.cfg"
      - "python -m scripts unsupervised-report configs/unsupervised/icelandic.cfg --output metrics/icelandic --overwrite"
      - "python -m spacy_ssprpn learn configs/unsupervised/indonesian.cfg --trees corpus/id-train.spacy --output training/icon"
      - "python -m spacy_ssprpn evaluate corpus/id-test.spacy --model training/icon --output metrics/icon.json --overwrite"

  - name: check-device
    help: "Compare a GPU's values with the CPU's, and time inference, training and the teachers"
    script:
      - "python -m spacy_ssprpn check-device"

name: chat24
note: >-
  Customer support chats from the WMT24 chat task (Unbabel; CC BY-NC 4.0). Agents write English and customers German, so
  the halves differ in speaker as well as in direction, and so do the classes of the style classifiers. The test set is
  the task's validation set, de-duplicated. Dev is cut from the training file, and scores on it are far higher.
languages: {source: en, target: de}

systems:
  bitext: {seeds: [1, 2, 3]}
  beam: {bt: beam, seeds: [1, 2, 3]}
  beam+tst-direct: {bt: beam, tst: direct}
  beam+tst: {bt: beam, tst: cascade, seeds: [1, 2, 3]}
  beam+tst-faithful: {bt: beam, tst: faithful, seeds: [1, 2, 3]}
  sampling: {bt: sampling}
  sampling+tst: {bt: sampling, tst: cascade}
  noised: {bt: noised}
  noised+tst: {bt: noised, tst: cascade}
  tagged: {bt: tagged}
  tagged+tst: {bt: tagged, tst: cascade}
  ft: {ft: true}
  ft+beam: {ft: true, bt: beam}
  ft+beam+tst: {ft: true, bt: beam, tst: cascade}

training:
  architecture: small
  dropout: 0.1
  # Narrower than for Multi30k, as there is less text.
  width: 96
  feed_forward: 192
  batch_tokens: 1024
  # Every model trains until two measurements in a row bring less than 2% lower dev perplexity.
  patience: 2
  min_improvement: 0.02
  average_best: 3

decoding: {shard_lines: 5000}

evaluation:
  models: {comet: Unbabel/eamt22-cometinho-da, bleurt: lucadiliello/BLEURT-20-D3}

style:
  classifier:
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    layers: 4
    freeze_embeddings: true
    examples: 2000
    held_out: 500
    learning_rate: 2e-4

# Whole conversations are shared out: 60% bitext, 33% monolingual text and 7% dev.
data:
  vocabulary: 2000
  bitext:
    share: [0, 0.6]
    columns: &columns {source: source, target: reference, direction: source_language, document: doc_id}
    file: &train
      url: https://raw.githubusercontent.com/WMT-Chat-task/chat-task-2024-data/12a34149267dd9ae98e60e0ec2e415707fad5618/train/en-de.csv
      checksum: sha256:6e2aea8032a95efa297ff0ca6ab09dd85c6ebc1947ebae0cba622a599d18675e
  dev: {file: *train, columns: *columns, share: [0.93, 1], deduplicate: true}
  tests:
    valid:
      deduplicate: true
      columns: *columns
      file:
        url: https://raw.githubusercontent.com/WMT-Chat-task/chat-task-2024-data/12a34149267dd9ae98e60e0ec2e415707fad5618/valid/en-de.csv
        checksum: sha256:71e9940bba050f1376c79d1356383ae09af60e936adf3d36b233c45a536ddcab
  # Of each conversation, only the turns that were first written in the language count as monolingual text.
  mono_target: {file: *train, columns: *columns, share: [0.6, 0.93]}
  mono_source:
    limit: 8000
    corpora:
      - {file: *train, columns: *columns, share: [0.6, 0.93]}
      - columns: *columns
        file:
          url: https://raw.githubusercontent.com/WMT-Chat-task/chat-task-2024-data/12a34149267dd9ae98e60e0ec2e415707fad5618/train/en-fr.csv
          checksum: sha256:eff96c25a2b5b5fc436ab85d573d4b2186fb8354a31763445c02e1cc80cc76ad
      - columns: *columns
        file:
          url: https://raw.githubusercontent.com/WMT-Chat-task/chat-task-2024-data/12a34149267dd9ae98e60e0ec2e415707fad5618/train/en-ko.csv
          checksum: sha256:95110dfe3aa6a36a592293a68346a06695fb4d1fc3faaa317f8b1575e37a047d
      - columns: *columns
        file:
          url: https://raw.githubusercontent.com/WMT-Chat-task/chat-task-2024-data/12a34149267dd9ae98e60e0ec2e415707fad5618/train/en-nl.csv
          checksum: sha256:99fac634c9ca8520994dd1900c7b7c8ee55a9eea072ca2aa38bb675a9b18769c
      - columns: *columns
        file:
          url: https://raw.githubusercontent.com/WMT-Chat-task/chat-task-2024-data/12a34149267dd9ae98e60e0ec2e415707fad5618/train/en-pt.csv
          checksum: sha256:6f98e5e8ef95c6acde0424b8f49efbc7419afd3ee2b5bbe0ce1c170cddaff9d8

sweeps:
  dropout-ratio: {systems: [beam], budget: {trials: 12}}

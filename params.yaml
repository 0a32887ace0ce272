name: demo
languages: {source: en, target: de}

# One line a system. After adding or removing one, `dvc repro` rewrites dvc.yaml and asks to be run again.
systems:
  bitext: {}
  beam: {bt: beam}
  beam+tst-direct: {bt: beam, tst: direct}
  beam+tst: {bt: beam, tst: cascade}
  beam+tst-faithful: {bt: beam, tst: faithful}
  sampling: {bt: sampling}
  sampling+tst: {bt: sampling, tst: cascade}
  noised: {bt: noised}
  noised+tst: {bt: noised, tst: cascade}
  tagged: {bt: tagged}
  tagged+tst: {bt: tagged, tst: cascade}
  ft: {ft: true}
  ft+beam: {ft: true, bt: beam}
  ft+beam+tst: {ft: true, bt: beam, tst: cascade}

seeds: [1]

data:
  vocabulary: 900
  bitext: {generated: {part: bitext, size: 1200}}
  dev: {generated: {part: dev, size: 200}}
  tests:
    generated: {generated: {part: test, size: 600}}
  mono_target: {generated: {part: mono-target, size: 2500}}
  mono_source: {generated: {part: mono-source, size: 2500}}

training:
  architecture: tiny
  dropout: 0.1
  patience: 1
  min_improvement: 0.03

mix: {ratio: 2, upsample: 1}

noise: {delete: 0.1, blank: 0.1, shuffle: 3}

evaluation:
  metrics: [bleu, chrf, comet, bleurt]
  models: {comet: Unbabel/eamt22-cometinho-da, bleurt: lucadiliello/BLEURT-20-D3}

style:
  classifier:
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    layers: 2
    freeze_embeddings: true
    examples: 1000
    held_out: 200
    learning_rate: 3e-4

sweeps:
  dropout-ratio:
    systems: [beam]
    space:
      training.dropout: [0.0, 0.1, 0.2]
      mix.ratio: [0.5, 1, 2]
    budget: {trials: 4}

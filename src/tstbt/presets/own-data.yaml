name: own-data
languages: {source: en, target: de}

# One line a system. `bt` is beam, sampling, noised or tagged, and needs data.mono_target.
# `tst` is cascade, direct or faithful, and needs data.mono_source as well.
systems:
  bitext: {}
  beam: {bt: beam}
  beam+tst: {bt: beam, tst: cascade}

seeds: [1]

# `small` suits a CPU. `base` and `big` are the paper's, and need a GPU.
training: {architecture: small, dropout: 0.1}

evaluation:
  models: {comet: Unbabel/eamt22-cometinho-da, bleurt: lucadiliello/BLEURT-20-D3}

data:
  vocabulary: 8000

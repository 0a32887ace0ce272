name: multi30k
note: >-
  Image descriptions from Multi30k (Elliott et al. 2016; non-commercial use). Every test sentence was first written in
  English. The monolingual text is the independent English and German descriptions of the training images.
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
    examples: 4000
    held_out: 500
    learning_rate: 2e-4

# As many forward translations as bitext pairs, like the back-translations.
mix: {ft_ratio: 1}

data:
  vocabulary: 3000
  bitext:
    limit: 10000
    source:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.en.gz
      checksum: sha256:d79cfa999dd4c51d2cb42499b6796d5a882c3a8a961923c25a898c90f8bbd56f
    target:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/train.de.gz
      checksum: sha256:726e39b2fa9eb9ffb6dc763fb35a179f80fae06ffc5d28b6ace5faa883de28a6
  dev:
    origin: en
    source:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.en.gz
      checksum: sha256:14f7d25ddd868909a9213e361768460edcacdd6ab9d1e77b92560dc10c10dc28
    target:
      url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/val.de.gz
      checksum: sha256:f0cba2f995189cf5770f29a8a9a537a3ad3f51657ad873405082ff6863a5e75a
  tests:
    test2016:
      origin: en
      source:
        url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2016_flickr.en.gz
        checksum: sha256:611d361c6334bc7246101d48097c13cf5c4413c5befc793cc629934359d532d9
      target:
        url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2016_flickr.de.gz
        checksum: sha256:9204244e408ccb38d2a55cfcd344df15005fc42a07a6e55ca6c52b6ababb8cc8
    test2017:
      origin: en
      source:
        url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2017_flickr.en.gz
        checksum: sha256:76a444ee25172e72695cddb13ae4a3bda59430617be88e0bb46b60504f054074
      target:
        url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2017_flickr.de.gz
        checksum: sha256:a2c89666db00c495cd8513b9d708d5a3acc205d7de312ef2bf5fb7ebc1540aee
    mscoco:
      origin: en
      out_of_domain: true
      source:
        url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2017_mscoco.en.gz
        checksum: sha256:aab300bfb4427697987e02cd0aacd44bfe8aa50456231b6474c08038bbed2b58
      target:
        url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw/test_2017_mscoco.de.gz
        checksum: sha256:799e4854c25d601cb6cb6be29eabe5667734c61ace2f495e03e429031a0bc338
  mono_target:
    limit: 10000
    corpora:
      - file:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.1.de.gz
          checksum: sha256:0002241b52aba5160c08d644ea0d64a9bf46a2dfffcf619c9e3cdaa55b357004
      - file:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.2.de.gz
          checksum: sha256:ac7c29258b90aec0b64d677c5bfc831fc402e6296d0aa9cc7a3433ddbff85c37
      - file:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.3.de.gz
          checksum: sha256:ec5e6508813814aa31311b34e26e24f903dd7701f8d0668313259b7f975d7aa0
      - file:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.4.de.gz
          checksum: sha256:bcee8ac6eb47d8a7dc8cff47d9a0fbd80b4363cfda22021bacd297f9604221a4
      - file:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.5.de.gz
          checksum: sha256:dccb0ca6ff25e0b1f0d385f59fb809184e0db89622d88371725e3ec46d43bfc0
  mono_source:
    limit: 20000
    corpora:
      - file:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.1.en.gz
          checksum: sha256:a0e057f07a9733199c0d755d77f6d583dc6f40a3180734b1130a216e2fdf3a3b
      - file:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.2.en.gz
          checksum: sha256:d79dd70a9eafb2d1fe40151621278c4ae69b3c148c5052a53d7c7a41bf3ba023
      - file:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.3.en.gz
          checksum: sha256:86e16fdcc699bcb6bca0f87c3cf1051f7de5ee3674dd588cedc5200194282749
      - file:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.4.en.gz
          checksum: sha256:3771b84e010ad6197806d2a1188cb07c12149e3e0d178dd5966dee5763733686
      - file:
          url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task2/raw/train.5.en.gz
          checksum: sha256:73988689307fe836994eae59735dc840c15da9775455fa76e6ed22606a042a91

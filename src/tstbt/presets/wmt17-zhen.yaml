# The paper's Tables 4 and 14 to 17.
name: wmt17-zhen
note: WMT17 Chinese-English news (WMT organisers; research use).
languages: {source: zh, target: en}

systems:
  bitext: {}
  beam: {bt: beam}
  beam+tst: {bt: beam, tst: cascade}
  sampling: {bt: sampling}
  sampling+tst: {bt: sampling, tst: cascade}
  noised: {bt: noised}
  noised+tst: {bt: noised, tst: cascade}
  tagged: {bt: tagged}
  tagged+tst: {bt: tagged, tst: cascade}

training: {architecture: big, dropout: 0.1}
helpers:
  tst: {training: {dropout: 0.3}}

evaluation:
  require_weights: true
  paper_tables: [4, 14, 15, 16, 17]

data:
  vocabulary: 32000
  bitext:
    - mtdata: Statmt-news_commentary_wmt18-13-zho-eng
    # The UN Parallel Corpus and CWMT need registration. Supply the files.
    - {source: data/UNv1.0.en-zh.zh, target: data/UNv1.0.en-zh.en}
    - {source: data/cwmt.zh, target: data/cwmt.en}
  dev: {sacrebleu: wmt17/dev}
  tests:
    wmt17: {sacrebleu: wmt17}
    wmt18: {sacrebleu: wmt18}
    # From 2019 on, a set holds only source originals, so the opposite direction supplies the reverse half.
    wmt19: [{sacrebleu: wmt19}, {sacrebleu: wmt19, swapped: true}]
  mono_target: {mtdata: Statmt-news_crawl-2016-eng, limit: 20400000}
  # The paper does not say which Chinese text it used. Supply natural Chinese, one sentence a line.
  mono_source: {file: data/mono.zh, limit: 24000000}

# The paper's Tables 5 and 18. The -ende systems use the TST model of wmt18-ende, in a folder beside this one.
name: wmt16-enro
note: WMT16 English-Romanian news (WMT organisers; research use).
languages: {source: en, target: ro}

systems:
  bitext: {}
  beam: {bt: beam}
  beam+tst-ende: {bt: beam, tst: cascade, tst_model: &ende ../wmt18-ende/artifacts/models/tst}
  beam+tst-enro: {bt: beam, tst: cascade}
  sampling: {bt: sampling}
  sampling+tst-ende: {bt: sampling, tst: cascade, tst_model: *ende}
  sampling+tst-enro: {bt: sampling, tst: cascade}
  noised: {bt: noised}
  noised+tst-ende: {bt: noised, tst: cascade, tst_model: *ende}
  noised+tst-enro: {bt: noised, tst: cascade}
  tagged: {bt: tagged}
  tagged+tst-ende: {bt: tagged, tst: cascade, tst_model: *ende}
  tagged+tst-enro: {bt: tagged, tst: cascade}

training: {architecture: base, dropout: 0.1}
helpers:
  tst: {training: {architecture: big, dropout: 0.3}}

evaluation:
  require_weights: true
  paper_tables: [5, 18]

style: {}

data:
  vocabulary: 16000
  bitext:
    # No index lists Europarl v8. Supply it and SETIMES2 from the WMT16 task page.
    - {source: data/europarl-v8.ro-en.en, target: data/europarl-v8.ro-en.ro}
    - {source: data/SETIMES2.en-ro.en, target: data/SETIMES2.en-ro.ro}
  dev: {sacrebleu: wmt16/dev}
  tests:
    wmt16: {sacrebleu: wmt16}
  mono_target: {mtdata: Statmt-news_crawl-2015-ron, limit: 2200000}
  mono_source:
    limit: 24000000
    corpora:
      - mtdata: Statmt-news_crawl-2007-eng
      - mtdata: Statmt-news_crawl-2008-eng
      - mtdata: Statmt-news_crawl-2009-eng
      - mtdata: Statmt-news_crawl-2010-eng
      - mtdata: Statmt-news_crawl-2011-eng
      - mtdata: Statmt-news_crawl-2012-eng
      - mtdata: Statmt-news_crawl-2013-eng
      - mtdata: Statmt-news_crawl-2014-eng
      - mtdata: Statmt-news_crawl-2015-eng
      - mtdata: Statmt-news_crawl-2016-eng
      - mtdata: Statmt-news_crawl-2017-eng

# The paper's main experiment: Tables 3, 10 to 13 and 19.
name: wmt18-ende
note: WMT18 English-German news, without ParaCrawl (WMT organisers; research use).
languages: {source: en, target: de}

systems:
  bitext: {training: {dropout: 0.3}}
  beam: {bt: beam}
  beam+tst-direct: {bt: beam, tst: direct}
  beam+tst: {bt: beam, tst: cascade}
  sampling: {bt: sampling}
  sampling+tst: {bt: sampling, tst: cascade}
  noised: {bt: noised}
  noised+tst: {bt: noised, tst: cascade}
  tagged: {bt: tagged}
  tagged+tst: {bt: tagged, tst: cascade}
  ft: {ft: true}
  ft+beam: {ft: true, bt: beam}
  ft+beam+tst: {ft: true, bt: beam, tst: cascade}

training: {architecture: big, dropout: 0.1}
helpers:
  forward: {training: {dropout: 0.3}}
  reverse: {training: {dropout: 0.3}}
  tst: {training: {dropout: 0.3}}

evaluation:
  require_weights: true
  paper_tables: [3, 10, 11, 12, 13, 19]

style: {}

data:
  vocabulary: 32000
  bitext:
    - mtdata: Statmt-europarl_wmt13-7-deu-eng
    - mtdata: Statmt-commoncrawl_wmt13-1-deu-eng
    - mtdata: Statmt-news_commentary_wmt18-13-deu-eng
    - mtdata: Tilde-rapid-2016-deu-eng
  dev: {sacrebleu: wmt13}
  tests:
    # Only the full 2014 set has original languages.
    wmt14: {sacrebleu: wmt14/full}
    wmt15: {sacrebleu: wmt15}
    wmt16: {sacrebleu: wmt16}
    wmt17: {sacrebleu: wmt17}
    wmt18: {sacrebleu: wmt18}
    flores: {mtdata: Flores-flores200_devtest-1-deu-eng, origin: en, out_of_domain: true}
    # No index lists these two. Supply the files, or delete the lines.
    iwslt14: {source: data/iwslt14.test.en, target: data/iwslt14.test.de, origin: en, out_of_domain: true}
    med2021: {source: data/medline2021.en, target: data/medline2021.de, origin: en, out_of_domain: true}
  mono_target:
    limit: 226200000
    corpora:
      - mtdata: Statmt-news_crawl-2007-deu
      - mtdata: Statmt-news_crawl-2008-deu
      - mtdata: Statmt-news_crawl-2009-deu
      - mtdata: Statmt-news_crawl-2010-deu
      - mtdata: Statmt-news_crawl-2011-deu
      - mtdata: Statmt-news_crawl-2012-deu
      - mtdata: Statmt-news_crawl-2013-deu
      - mtdata: Statmt-news_crawl-2014-deu
      - mtdata: Statmt-news_crawl-2015-deu
      - mtdata: Statmt-news_crawl-2016-deu
      - mtdata: Statmt-news_crawl-2017-deu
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

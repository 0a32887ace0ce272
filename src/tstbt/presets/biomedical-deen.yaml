# The paper's Table 7: a news system, adapted with biomedical monolingual text.
name: biomedical-deen
note: WMT18 German-English news and the WMT18 biomedical test set (WMT organisers; research use).
languages: {source: de, target: en}

systems:
  bitext: {}
  beam-med: {bt: beam, domain: med}
  beam-med+tst-med: {bt: beam, domain: med, tst: cascade, tst_domain: med}

training: {architecture: big, dropout: 0.1}
helpers:
  tst: {training: {dropout: 0.3}}

evaluation:
  require_weights: true
  paper_tables: [7]

data:
  vocabulary: 32000
  bitext:
    - mtdata: Statmt-europarl_wmt13-7-deu-eng
    - mtdata: Statmt-commoncrawl_wmt13-1-deu-eng
    - mtdata: Statmt-news_commentary_wmt18-13-deu-eng
    - mtdata: Tilde-rapid-2016-deu-eng
  dev: {sacrebleu: wmt13}
  # No index lists the biomedical text. Supply these four files.
  tests:
    wmt18-biomedical: {source: data/wmt18.medline.de-en.de, target: data/wmt18.medline.de-en.en}
  domains:
    med:
      mono_target: {file: data/biomedical.en, limit: 12000000}
      mono_source: {file: data/biomedical.de, limit: 2500000}

"""Training with fairseq and decoding with CTranslate2."""

"""The Nature/MT classifier, the style tide, transfer strength and human ratings."""

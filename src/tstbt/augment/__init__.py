"""Back-translation, noise and style transfer."""

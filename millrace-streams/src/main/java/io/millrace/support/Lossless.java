package io.millrace.support;

/** How the engine knows a {@code LosslessSerde}, whose package lies above it. */
public interface Lossless {}

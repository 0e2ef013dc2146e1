package io.millrace.spi;

import io.millrace.node.Hold;

/** What one node of a running task holds back, by its own report. */
public record NodeHold(String task, String node, Hold hold) {}

package io.millrace.spi;

import java.util.List;

/** An instance's status, and the counters from which two snapshots give rates. */
public record Snapshot(Status status, List<Counter> counters) {}

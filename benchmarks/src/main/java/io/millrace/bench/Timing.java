package io.millrace.bench;

/** What a measured JVM reports: the time that passed, and the CPU time of all its threads. */
record Timing(long wallNanos, long cpuNanos) {}

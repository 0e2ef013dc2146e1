package io.millrace.bench.flink;

/** An input record. It is public so that Flink gives it a serializer for plain objects. */
public record Row(boolean right, String key, String value, long timestampMs) {}

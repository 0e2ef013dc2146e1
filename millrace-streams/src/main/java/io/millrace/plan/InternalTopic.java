package io.millrace.plan;

import java.util.Map;

/** A repartition or changelog topic as the application needs it. */
public record InternalTopic(String name, int partitions, Map<String, String> config) {}

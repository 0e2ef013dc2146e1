package io.millrace.state;

import org.apache.kafka.common.Uuid;

/**
 * How much of a log's partition the local state reflects.
 *
 * @param nextOffset the first offset that it does not reflect
 * @param topicId tells a recreated topic from the one that was read
 * @param caughtUpAtMs the wall-clock time at which that was last true, to compare with the life of tombstones
 */
public record LogPosition(long nextOffset, Uuid topicId, long caughtUpAtMs) {}

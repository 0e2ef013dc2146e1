package io.millrace.state;

import org.apache.kafka.common.Uuid;

/**
 * How much of a log's partition the local state reflects.
 *
 * @param nextOffset the first offset that it does not reflect
 * @param topicId tells a recreated topic from the one that was read
 * @param caughtUpAtMs the wall-clock time at which that was last true, to compare with the life of tombstones
 * @param fromFirstRelease whether release 0.1.0 saved it, which did not record that it had met gaps in the log
 */
public record LogPosition(long nextOffset, Uuid topicId, long caughtUpAtMs, boolean fromFirstRelease) {
    /** In place of a time: the state may have missed deletions, and whoever finds it must rebuild it. */
    public static final long IN_DOUBT = -1;

    /** In place of an id, which the files of Kafka Streams do not have. Kafka gives this one to no application's topic. */
    public static final Uuid ANY_TOPIC = Uuid.ONE_UUID;

    public LogPosition(long nextOffset, Uuid topicId, long caughtUpAtMs) {
        this(nextOffset, topicId, caughtUpAtMs, false);
    }

    public LogPosition at(long offset) {
        return new LogPosition(offset, topicId, caughtUpAtMs, fromFirstRelease);
    }
}

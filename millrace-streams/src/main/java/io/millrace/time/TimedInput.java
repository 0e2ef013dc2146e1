package io.millrace.time;

import org.apache.kafka.common.TopicPartition;

/** One input partition of a running task. */
public interface TimedInput {
    TopicPartition partition();

    String source();

    /** Its highest plausible timestamp. */
    EventClock clock();

    /** The next offset to process, or -1. */
    long offset();

    /** Where the partition ended at the last fetch, or -1. */
    long end();

    /** The highest plausible timestamp up to the record that is next in turn. */
    long timeMs();

    /** The next offset to fetch, or -1. */
    long fetchedOffset();

    /** The lowest timestamp among the records that are fetched and not processed, or the largest value. */
    long earliestMs();
}

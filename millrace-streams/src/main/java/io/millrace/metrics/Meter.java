package io.millrace.metrics;

import static org.apache.kafka.common.metrics.Sensor.RecordingLevel.DEBUG;
import static org.apache.kafka.common.metrics.Sensor.RecordingLevel.INFO;
import static org.apache.kafka.common.metrics.Sensor.RecordingLevel.TRACE;

import java.util.List;
import org.apache.kafka.common.metrics.Sensor.RecordingLevel;

/**
 * What one {@link Tally} counts, from which level on, and under which names it is shown.
 *
 * @param subject describes the events and their values
 */
record Meter(String subject, RecordingLevel level, List<Reading> readings) {
    /** Counts and sums that are not totals cover the sample windows only. */
    enum Statistic {
        TOTAL_COUNT,
        TOTAL_SUM,
        RATE,
        AVERAGE,
        MINIMUM,
        MAXIMUM
    }

    record Reading(String name, Statistic statistic) {}

    static final Meter POLLS = timed("poll", "Polls, and their time in ms", INFO);
    static final Meter COMMITS = timed("commit", "Commits, and their time in ms", INFO);
    static final Meter THREAD_RECORDS = timed("process", "Records processed, and their time in ms", INFO);
    static final Meter THREAD_PUNCTUATIONS = timed("punctuate", "Punctuations, and their time in ms", INFO);
    static final Meter POLL_SIZES = sized("poll-records", "Records in a poll that brought any", INFO);
    static final Meter TURN_SIZES = sized("process-records", "Records processed between two polls", INFO);
    static final Meter TASKS_CREATED = counted("task-created", "Tasks taken on", INFO);
    static final Meter TASKS_CLOSED = counted("task-closed", "Tasks given up", INFO);

    static final Meter DROPS = counted("dropped-records", "Records dropped", INFO);
    static final Meter RESTORED = counted("restore", "Records restored", DEBUG);
    static final Meter TASK_RECORDS = timed("process", "Records processed, and their time in ns", DEBUG);
    static final Meter TASK_PUNCTUATIONS = timed("punctuate", "Punctuations, and their time in ns", DEBUG);
    static final Meter ENFORCED = counted("enforced-processing", "Records processed while an input was empty", DEBUG);
    static final Meter LATENESS = sized("record-lateness", "Stream time minus record time in ms", DEBUG);

    static final Meter CONSUMED = traffic("consumed");
    static final Meter PRODUCED = traffic("produced");

    static final Meter SOURCE_RECORDS = counted("process", "Records processed", DEBUG);
    static final Meter NODE_AGES = ages(INFO);
    static final Meter SUPPRESSION_EMITS = counted("suppression-emit", "Updates let out of the buffer", DEBUG);
    static final Meter FINAL_EMITS =
            timed("window-aggregate-final-emit", "Final results emitted, and their time in ms", DEBUG);

    static final Meter STORE_AGES = ages(TRACE);
    static final Meter ITERATORS = sized("iterator-duration", "Time in ns for which iterators were open", DEBUG);
    static final Meter BUFFER_COUNTS = sized("suppression-buffer-count", "Updates in the buffer", DEBUG);
    static final Meter BUFFER_SIZES = sized("suppression-buffer-size", "Bytes in the buffer", DEBUG);

    static Meter storeOperation(String name) {
        return new Meter(
                "Store operations, and their time in ns",
                DEBUG,
                List.of(
                        new Reading(name + "-rate", Statistic.RATE),
                        new Reading(name + "-latency-avg", Statistic.AVERAGE),
                        new Reading(name + "-latency-max", Statistic.MAXIMUM)));
    }

    /** Each millisecond that passes is an event, with the value 1 if it was spent on the activity. */
    static Meter ratio(String activity) {
        return new Meter(
                "The share of the thread's time", INFO, List.of(new Reading(activity + "-ratio", Statistic.AVERAGE)));
    }

    private static Meter counted(String name, String subject, RecordingLevel level) {
        return new Meter(
                subject,
                level,
                List.of(
                        new Reading(name + "-rate", Statistic.RATE),
                        new Reading(name + "-total", Statistic.TOTAL_COUNT)));
    }

    private static Meter sized(String name, String subject, RecordingLevel level) {
        return new Meter(
                subject,
                level,
                List.of(new Reading(name + "-avg", Statistic.AVERAGE), new Reading(name + "-max", Statistic.MAXIMUM)));
    }

    private static Meter timed(String name, String subject, RecordingLevel level) {
        return new Meter(
                subject,
                level,
                List.of(
                        new Reading(name + "-rate", Statistic.RATE),
                        new Reading(name + "-total", Statistic.TOTAL_COUNT),
                        new Reading(name + "-latency-avg", Statistic.AVERAGE),
                        new Reading(name + "-latency-max", Statistic.MAXIMUM)));
    }

    private static Meter traffic(String direction) {
        return new Meter(
                "Records " + direction + ", and their size in bytes",
                INFO,
                List.of(
                        new Reading("records-" + direction + "-total", Statistic.TOTAL_COUNT),
                        new Reading("bytes-" + direction + "-total", Statistic.TOTAL_SUM)));
    }

    private static Meter ages(RecordingLevel level) {
        return new Meter(
                "Wall-clock time minus record time in ms",
                level,
                List.of(
                        new Reading("record-e2e-latency-avg", Statistic.AVERAGE),
                        new Reading("record-e2e-latency-min", Statistic.MINIMUM),
                        new Reading("record-e2e-latency-max", Statistic.MAXIMUM)));
    }
}

package io.millrace.console.page;

import java.util.List;

/**
 * One thing that explains an application's output, the lack of it, or its speed.
 *
 * @param nodes where in the topology it happens
 */
record Finding(Kind kind, Level level, String headline, String detail, List<String> nodes) {
    /** In the order in which they are shown. */
    enum Kind {
        ERROR,
        BROKER_UNREACHABLE,
        STOPPED,
        PAUSED,
        THREAD_STUCK,
        RESTORING,
        REBALANCING,
        INSTANCE_SILENT,
        FAILED_RECORDS,
        LATE_RECORDS,
        FAILING_CALLS,
        SLOW_CALLS,
        WATERMARK_HELD,
        INPUT_WAITS,
        LAGGING,
        FLOWING,
        SKIPPED_RECORDS,
        HELD,
        CACHED,
        PASSES_NOTHING,
        NO_INPUT,
        /** Something will happen at a set time, but no record is known to wait for it. */
        SCHEDULED,
        IDLE,
        HOT_KEY,
        SKEW,
        SLOW_NODE,
        SLOW_KAFKA,
        EVEN,
        MEASURING
    }

    enum Level {
        FAULT,
        WARNING,
        NOTE,
        GOOD
    }

    Finding(Kind kind, Level level, String headline, String detail) {
        this(kind, level, headline, detail, List.of());
    }
}

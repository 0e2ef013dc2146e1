package io.millrace.console.page;

import java.util.List;

/**
 * One thing that explains an application's output, or the lack of it.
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
        WATERMARK_HELD,
        LAGGING,
        FLOWING,
        SKIPPED_RECORDS,
        SUPPRESSED,
        CACHED,
        PASSES_NOTHING,
        NO_INPUT,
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

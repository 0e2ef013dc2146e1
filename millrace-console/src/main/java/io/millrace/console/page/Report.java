package io.millrace.console.page;

import io.millrace.spi.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one instance tells the others of itself.
 *
 * @param windowMs how far back its recent counts reach; 0 in its first report
 * @param lagPerSecond how fast the lag of its running tasks has grown within that window
 */
record Report(Status status, long windowMs, List<Flow> flows, List<Restore> restores, double lagPerSecond) {
    /** A task that restores, in changelog offsets. What is not known yet is null. */
    record Restore(
            String task,
            long done,
            @Nullable Long remaining,
            @Nullable Long leftMs) {}
}

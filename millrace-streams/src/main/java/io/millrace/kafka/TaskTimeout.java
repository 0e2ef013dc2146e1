package io.millrace.kafka;

import io.millrace.support.Causes;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.streams.errors.StreamsException;

/** Decides when a run of time-outs has lasted longer than {@code task.timeout.ms}. */
public final class TaskTimeout {
    private static final long NEVER = -1;

    private final long limitMs;
    private long failingSinceMs = NEVER;

    public TaskTimeout(long limitMs) {
        this.limitMs = limitMs;
    }

    public void succeeded() {
        failingSinceMs = NEVER;
    }

    /** Returns if the attempt is to be repeated. Being fenced or expelled is no time-out, and does not count. */
    public void failed(RuntimeException cause, long nowMs) {
        if (Causes.of(cause).stream().noneMatch(TaskTimeout::counts)) {
            return;
        }
        if (failingSinceMs == NEVER) {
            failingSinceMs = nowMs;
        }
        if (nowMs - failingSinceMs >= limitMs) {
            String message =
                    "Tasks made no progress for %d ms. Check that the brokers are reachable, or raise task.timeout.ms. The last failure: %s"
                            .formatted(nowMs - failingSinceMs, cause.getMessage());
            throw new StreamsException(message, new TimeoutException(message, cause));
        }
    }

    private static boolean counts(Throwable cause) {
        return cause instanceof RetriableException
                || (cause instanceof RecoverableException recoverable
                        && recoverable.kind() == RecoverableException.Kind.UNEXPLAINED);
    }
}

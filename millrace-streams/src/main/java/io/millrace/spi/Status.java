package io.millrace.spi;

import java.util.List;
import org.apache.kafka.streams.KafkaStreams;
import org.jspecify.annotations.Nullable;

/**
 * One instance at about one moment. Its parts are read one after another while processing goes on.
 *
 * @param reachable false once no broker has answered for a few seconds
 * @param loadingGlobals whether tasks still wait for the global stores
 * @param failure what last made a thread fail, even if the thread was replaced
 */
public record Status(
        String applicationId,
        String clientId,
        long atMs,
        KafkaStreams.State state,
        boolean paused,
        boolean reachable,
        boolean loadingGlobals,
        @Nullable Failure failure,
        List<ThreadStatus> threads,
        List<TaskStatus> tasks,
        List<OperatorTime> watermarks) {

    /**
     * A processing thread.
     *
     * @param silentMs how long ago it last polled, or 0 if it is not in the group
     */
    public record ThreadStatus(String name, String state, long silentMs) {}
}

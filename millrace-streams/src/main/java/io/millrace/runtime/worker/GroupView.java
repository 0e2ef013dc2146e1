package io.millrace.runtime.worker;

import io.millrace.group.AssignmentData;
import io.millrace.group.Endpoints;
import io.millrace.group.ProcessAssignment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** What the processing threads of an instance publish of their place in the group, for any thread to read. */
public final class GroupView {
    /** The latest that any thread has heard of. */
    public volatile @Nullable AssignmentData assignment;

    public volatile @Nullable ProcessAssignment processAssignment;
    public volatile Endpoints endpoints = Endpoints.NONE;

    /** Whether this process asks all others to stop. */
    public volatile boolean announcesShutdown;

    public final Map<TaskId, RunningTask> running = new ConcurrentHashMap<>();

    /** When each thread that is in the group last polled, by its number. */
    public final Map<Integer, Long> polledAtMs = new ConcurrentHashMap<>();

    /** Of the topics that tasks read. Empty until the first assignment. */
    public Map<String, Integer> partitionCounts() {
        return Objects.requireNonNullElse(assignment, AssignmentData.NONE).partitionCounts();
    }

    /** The threads that have not polled since this time. Each is given once. */
    public List<Integer> takeStalledSince(long timeMs) {
        List<Integer> stalled = new ArrayList<>();
        polledAtMs.forEach((thread, atMs) -> {
            if (atMs < timeMs && polledAtMs.remove(thread, atMs)) {
                stalled.add(thread);
            }
        });
        return stalled;
    }
}

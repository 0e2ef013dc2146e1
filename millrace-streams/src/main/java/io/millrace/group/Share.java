package io.millrace.group;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.streams.processor.TaskId;

/**
 * The tasks that are meant for one process.
 *
 * @param standbys including warm-ups
 * @param awaited the standbys for which something waits, so that the process asks for a rebalance when they are ready
 * @param incoming those of the awaited that it is then to run
 */
public record Share(Set<TaskId> active, Set<TaskId> standbys, Set<TaskId> awaited, Set<TaskId> incoming) {
    public static final Share NONE = new Share(Set.of(), Set.of(), Set.of(), Set.of());

    static Share toFill() {
        return new Share(new TreeSet<>(), new TreeSet<>(), new TreeSet<>(), new TreeSet<>());
    }

    /** The tasks whose state the process is to keep. */
    public Set<TaskId> all() {
        Set<TaskId> all = new TreeSet<>(active);
        all.addAll(standbys);
        return all;
    }

    /** Leaves out the tasks and standbys that are not among these. */
    Share among(Set<TaskId> tasks) {
        return new Share(
                tasks.stream().filter(active::contains).collect(Collectors.toSet()),
                tasks.stream().filter(standbys::contains).collect(Collectors.toSet()),
                awaited,
                incoming);
    }

    void write(DataOutputStream out) throws IOException {
        Wire.writeTasks(out, active);
        Wire.writeTasks(out, standbys);
        Wire.writeTasks(out, awaited);
        Wire.writeTasks(out, incoming);
    }

    static Share read(DataInputStream in) throws IOException {
        return new Share(Wire.readTasks(in), Wire.readTasks(in), Wire.readTasks(in), Wire.readTasks(in));
    }
}

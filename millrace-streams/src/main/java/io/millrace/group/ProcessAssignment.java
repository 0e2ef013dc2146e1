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
public record ProcessAssignment(Set<TaskId> active, Set<TaskId> standbys, Set<TaskId> awaited, Set<TaskId> incoming) {
    public static final ProcessAssignment NONE = new ProcessAssignment(Set.of(), Set.of(), Set.of(), Set.of());

    static ProcessAssignment toFill() {
        return new ProcessAssignment(new TreeSet<>(), new TreeSet<>(), new TreeSet<>(), new TreeSet<>());
    }

    /** The tasks whose state the process is to keep. */
    public Set<TaskId> all() {
        Set<TaskId> all = new TreeSet<>(active);
        all.addAll(standbys);
        return all;
    }

    /** Leaves out the tasks and standbys that are not among these. */
    ProcessAssignment among(Set<TaskId> tasks) {
        return new ProcessAssignment(
                tasks.stream().filter(active::contains).collect(Collectors.toSet()),
                tasks.stream().filter(standbys::contains).collect(Collectors.toSet()),
                awaited,
                incoming);
    }

    void write(DataOutputStream out) throws IOException {
        MessageFormat.writeTasks(out, active);
        MessageFormat.writeTasks(out, standbys);
        MessageFormat.writeTasks(out, awaited);
        MessageFormat.writeTasks(out, incoming);
    }

    static ProcessAssignment read(DataInputStream in) throws IOException {
        return new ProcessAssignment(
                MessageFormat.readTasks(in),
                MessageFormat.readTasks(in),
                MessageFormat.readTasks(in),
                MessageFormat.readTasks(in));
    }
}

package io.millrace.group;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.streams.processor.TaskId;

/**
 * The tasks and the state that a thread has, or all threads of a process.
 *
 * @param promised the tasks that the last rebalance meant it to run, whether or not it has them yet
 * @param standbys those whose logs it follows
 * @param incoming the standbys that it is warming up in order to run them
 * @param ready the tasks that it runs, or could within moments. The leader takes its word for that.
 * @param positions for each task of which it has state, the sum of the offsets reached in the task's logs
 */
public record LocalTasks(
        Set<TaskId> promised,
        Set<TaskId> standbys,
        Set<TaskId> incoming,
        Set<TaskId> ready,
        Map<TaskId, Long> positions) {
    /** The position of files that were in use when their process died: unknown, but no more than a tail behind. */
    public static final long INTERRUPTED = -1;

    /** Those that were meant for it, in either role. */
    Set<TaskId> tasks() {
        Set<TaskId> tasks = new HashSet<>(promised);
        tasks.addAll(standbys);
        return tasks;
    }

    static LocalTasks union(Collection<LocalTasks> parts) {
        LocalTasks all =
                new LocalTasks(new HashSet<>(), new HashSet<>(), new HashSet<>(), new HashSet<>(), new HashMap<>());
        for (LocalTasks part : parts) {
            all.promised.addAll(part.promised);
            all.standbys.addAll(part.standbys);
            all.incoming.addAll(part.incoming);
            all.ready.addAll(part.ready);
            part.positions.forEach((task, position) -> all.positions.merge(task, position, Math::max));
        }
        return all;
    }

    void write(DataOutputStream out) throws IOException {
        MessageFormat.writeTasks(out, promised);
        MessageFormat.writeTasks(out, standbys);
        MessageFormat.writeTasks(out, incoming);
        MessageFormat.writeTasks(out, ready);
        MessageFormat.writeTasks(out, positions.keySet());
        for (long position : new TreeMap<>(positions).values()) {
            MessageFormat.writeNumber(out, position - INTERRUPTED);
        }
    }

    static LocalTasks read(DataInputStream in) throws IOException {
        LocalTasks localTasks = new LocalTasks(
                MessageFormat.readTasks(in),
                MessageFormat.readTasks(in),
                MessageFormat.readTasks(in),
                MessageFormat.readTasks(in),
                new TreeMap<>());
        for (TaskId task : MessageFormat.readTasks(in)) {
            localTasks.positions.put(task, MessageFormat.readNumber(in) + INTERRUPTED);
        }
        return localTasks;
    }
}

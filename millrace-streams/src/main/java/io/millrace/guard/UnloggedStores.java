package io.millrace.guard;

import io.millrace.plan.Plan;
import io.millrace.state.LocalFiles;
import io.millrace.support.FileTrees;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.TaskId;
import org.slf4j.LoggerFactory;

/**
 * Keeps the files of stores without a changelog in line with the description. Other stores notice a reset or an accepted
 * loss by their topic's id, and are rebuilt when their sub-topology gets another number.
 */
final class UnloggedStores {
    private static final String VERSION = "1";
    private static final String GENERATION = "generation.";
    private static final String SUBTOPOLOGY = "subtopology.";

    private final Path directory;
    private final Path file;

    UnloggedStores(Path directory) {
        this.directory = directory;
        this.file = LocalFiles.unloggedStoresOf(directory);
    }

    /**
     * Deletes and moves files, before any task has opened them. Each step can be repeated after a crash.
     *
     * @param epoch the id of the description's topic, which changes when the application is reset
     * @param resumed whether that topic was created without a reset, as after it was deleted by hand
     */
    void align(Uuid epoch, boolean resumed, List<StateLocation> locations, Plan plan) {
        Map<String, Integer> subtopologies = new HashMap<>();
        plan.subtopologies().forEach((id, part) -> part.stores().forEach(store -> subtopologies.put(store.name(), id)));
        Properties next = new Properties();
        next.setProperty("version", VERSION);
        next.setProperty("epoch", epoch.toString());
        for (StateLocation location : locations) {
            if (location.backing() == StateLocation.Backing.LOCAL_FILES) {
                next.setProperty(GENERATION + location.name(), String.valueOf(location.generation()));
                next.setProperty(SUBTOPOLOGY + location.name(), String.valueOf(subtopologies.get(location.name())));
            }
        }
        try {
            Properties last = read();
            if (!last.equals(next)) {
                if (VERSION.equals(last.getProperty("version"))) {
                    change(last, next, resumed);
                }
                write(next);
            }
        } catch (IOException | IllegalArgumentException e) {
            throw new ProcessorStateException(
                    "Cannot bring %s up to date. Check that state.dir is writable, or delete that file if it is damaged."
                            .formatted(file),
                    e);
        }
    }

    private void change(Properties last, Properties next, boolean resumed) {
        Set<TaskId> tasks = LocalFiles.tasksIn(directory);
        boolean sameEpoch = next.getProperty("epoch").equals(last.getProperty("epoch"));
        if (!sameEpoch && !resumed) {
            LoggerFactory.getLogger(UnloggedStores.class)
                    .warn("The application has been reset, so the state of its tasks in {} is deleted.", directory);
            tasks.forEach(task -> FileTrees.delete(directory.resolve(task.toString())));
            return;
        }
        for (String key : last.stringPropertyNames()) {
            if (key.startsWith(GENERATION)) {
                String store = key.substring(GENERATION.length());
                // Generations start again with the topic.
                boolean kept = sameEpoch
                        ? last.getProperty(key).equals(next.getProperty(key))
                        : "0".equals(next.getProperty(key));
                int from = Integer.parseInt(last.getProperty(SUBTOPOLOGY + store, ""));
                for (TaskId task : tasks) {
                    if (task.subtopology() == from && kept) {
                        int to = Integer.parseInt(next.getProperty(SUBTOPOLOGY + store));
                        move(filesOf(store, task), filesOf(store, new TaskId(to, task.partition())));
                    } else if (task.subtopology() == from) {
                        filesOf(store, task).forEach(FileTrees::delete);
                    }
                }
            }
        }
    }

    private static void move(List<Path> places, List<Path> targets) {
        for (int i = 0; i < places.size(); i++) {
            if (!places.equals(targets) && Files.exists(places.get(i))) {
                FileTrees.delete(targets.get(i));
                LocalFiles.move(places.get(i), targets.get(i));
            }
        }
    }

    private List<Path> filesOf(String store, TaskId task) {
        return LocalFiles.placesOf(directory.resolve(task.toString()), store);
    }

    private Properties read() throws IOException {
        Properties fields = new Properties();
        if (Files.exists(file)) {
            try (InputStream in = Files.newInputStream(file)) {
                fields.load(in);
            }
        }
        return fields;
    }

    private void write(Properties fields) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        fields.store(bytes, null);
        LocalFiles.replaceDurably(file, bytes.toByteArray());
    }
}

package io.millrace.guard;

import io.millrace.plan.Plan;
import io.millrace.state.LocalFiles;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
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
        this.file = LocalFiles.ofProcess(directory).resolve("stores");
    }

    /**
     * Deletes and moves files, before any task has opened them. Each step can be repeated after a crash.
     *
     * @param epoch the id of the description's topic, which changes when the application is reset
     * @param resumed whether that topic was created without a reset, as after it was deleted by hand
     */
    void align(Uuid epoch, boolean resumed, List<StateLocation> holdings, Plan plan) {
        Map<String, Integer> subtopologies = new HashMap<>();
        plan.subtopologies().forEach((id, part) -> part.stores().forEach(store -> subtopologies.put(store.name(), id)));
        Properties next = new Properties();
        next.setProperty("version", VERSION);
        next.setProperty("epoch", epoch.toString());
        for (StateLocation holding : holdings) {
            if (holding.backing() == StateLocation.Backing.LOCAL_FILES) {
                next.setProperty(GENERATION + holding.name(), String.valueOf(holding.generation()));
                next.setProperty(SUBTOPOLOGY + holding.name(), String.valueOf(subtopologies.get(holding.name())));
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

    private void change(Properties last, Properties next, boolean resumed) throws IOException {
        List<TaskId> tasks = tasks();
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

    private List<TaskId> tasks() throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString())
                    .filter(name -> name.matches("\\d{1,9}_\\d{1,9}"))
                    .map(TaskId::parse)
                    .toList();
        }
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
        LocalFiles.createPrivate(LocalFiles.ofProcess(directory));
        Path next = file.resolveSibling("stores.next");
        try (OutputStream out = Files.newOutputStream(
                next, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC)) {
            fields.store(out, null);
        }
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    }
}

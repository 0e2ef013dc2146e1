package io.millrace.runtime.lifecycle;

import io.millrace.state.LocalFiles;
import io.millrace.state.memory.TaskHandBack;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.TaskId;

/** The command that converts the files of a stopped instance for Kafka Streams. See {@code docs/reference/migration.md}. */
public final class HandBack {
    private HandBack() {}

    @SuppressWarnings({"SystemOut", "SystemExitOutsideMain"})
    public static void main(String[] arguments) {
        if (arguments.length != 1) {
            System.err.println("Usage: HandBack <state.dir>/<application.id>");
            System.exit(2);
        }
        try {
            run(Path.of(arguments[0]), System.out::println);
        } catch (StreamsException | InvalidPathException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    /** Can be repeated, also after a kill. */
    public static void run(Path application, Consumer<String> report) {
        if (!Files.isDirectory(LocalFiles.ofProcess(application))
                && StateDirectory.taskDirectoriesIn(application).isEmpty()) {
            throw new ProcessorStateException(
                    "%s holds no state. Name the directory <state.dir>/<application.id>.".formatted(application));
        }
        try (StateDirectory directory = StateDirectory.take(application)) {
            for (Path task : StateDirectory.taskDirectoriesIn(directory.path())) {
                String name = String.valueOf(task.getFileName());
                int partition = name.equals(StateDirectory.GLOBAL)
                        ? -1
                        : TaskId.parse(name).partition();
                TaskHandBack.run(task, partition)
                        .forEach(store -> report.accept("Handed back store '%s' in %s.".formatted(store, task)));
            }
            ApacheBarrier.remove(directory.path());
            ApacheProcessFile.putBack(directory.path());
        }
        report.accept("Kafka Streams can start on %s.".formatted(application));
    }
}

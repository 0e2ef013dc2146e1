package io.millrace.testing;

import io.millrace.plan.Plan;
import io.millrace.state.ShapedStoreBuilder;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.TaskId;

/** Gives each driver a state directory that nothing else uses, so that all of it can be deleted. */
final class DriverDirectory {
    private DriverDirectory() {}

    /**
     * The application's usual directory, unless it exists already: it may belong to another driver or to a real
     * instance. Nothing is created for a topology whose stores are all in memory.
     */
    static Path claim(StreamsConfig config, Plan plan, TaskId task) {
        Path root = Path.of(config.getString(StreamsConfig.STATE_DIR_CONFIG));
        String application = config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
        Path spare = root.resolve(
                application + "-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        if (plan.whole().stores().stream()
                .noneMatch(store -> store.builder() instanceof ShapedStoreBuilder<?> ours
                        && ours.shape().persistent())) {
            return spare;
        }
        try {
            Files.createDirectories(root);
            Path claimed = tryCreate(root.resolve(application)) ? root.resolve(application) : spare;
            Files.createDirectories(claimed.resolve(task.toString()));
            return claimed;
        } catch (IOException e) {
            throw new ProcessorStateException(
                    "The driver cannot create its directory in %s. Check that state.dir is writable.".formatted(root),
                    e);
        }
    }

    private static boolean tryCreate(Path directory) throws IOException {
        try {
            Files.createDirectory(directory);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        }
    }
}

package io.millrace.runtime.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.plan.Plan;
import io.millrace.plan.PlannedStore;
import io.millrace.plan.Subtopology;
import io.millrace.state.LocalFiles;
import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import io.millrace.support.FileTrees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Keeps Kafka Streams from starting on files with which it would lose rows that no changelog has. A directory takes the place
 * of the file that it writes as it is constructed, so it fails before it has touched any task.
 */
final class ApacheBarrier {
    private static final String NOTE = """
            Millrace has put this directory here so that Kafka Streams does not start. It would lose rows that no changelog has.
            To go back to Kafka Streams, run this, which converts the stores and removes the directory:

              java -cp <the application's class path, with Millrace> io.millrace.runtime.lifecycle.HandBack <state.dir>/<application.id>

            To give those rows up instead, delete <state.dir>/<application.id>.
            """;

    /** In the order of growing need. */
    private enum Need {
        NONE,
        /** Under exactly-once, Kafka Streams deletes a task that was not closed. */
        WHILE_OPEN,
        UNTIL_HANDED_BACK
    }

    private final StateDirectory directory;
    private final Need need;
    private boolean raised;

    ApacheBarrier(StateDirectory directory, Plan plan, boolean exactlyOnce) {
        this.directory = directory;
        this.need = Stream.concat(plan.subtopologies().values().stream(), Stream.of(plan.global()))
                .map(part -> needOf(part, exactlyOnce))
                .max(Need::compareTo)
                .orElseThrow();
    }

    private static Need needOf(Subtopology part, boolean exactlyOnce) {
        List<PlannedStore> persistent =
                part.stores().stream().filter(PlannedStore::isPersistent).toList();
        List<PlannedStore> irreplaceable =
                persistent.stream().filter(store -> !hasChangelog(store)).toList();
        // It starts a store empty that it cannot find. Under exactly-once, it may delete the task's other stores too.
        if (!irreplaceable.isEmpty()
                && (exactlyOnce ? persistent : irreplaceable).stream().anyMatch(ApacheBarrier::isConverted)) {
            return Need.UNTIL_HANDED_BACK;
        }
        return exactlyOnce && irreplaceable.stream().anyMatch(store -> store.log() == null)
                ? Need.WHILE_OPEN
                : Need.NONE;
    }

    private static boolean hasChangelog(PlannedStore store) {
        StoreLog log = store.log();
        return log != null && log.written();
    }

    private static boolean isConverted(PlannedStore store) {
        return store.builder() instanceof ShapedStoreBuilder<?> ours
                ? ours.shape().kind() != StoreKind.KEY_VALUE
                : !(store.builder().build() instanceof KeyValueStore);
    }

    /** Must come before any store is opened. */
    synchronized void raise() {
        if (directory.isHeld() && need == Need.NONE) {
            remove(directory.path());
        } else if (directory.isHeld()) {
            ApacheProcessFile.setAside(directory.path());
            LocalFiles.replace(ApacheProcessFile.placeIn(directory.path()).resolve("README"), NOTE.getBytes(UTF_8));
            raised = true;
        }
    }

    /** For a state directory that has been deleted, and is written again. */
    synchronized void restore() {
        if (raised) {
            raise();
        }
    }

    /** Must come after all stores are closed. */
    synchronized void afterClose() {
        if (!directory.isHeld()) {
            return;
        }
        if (raised && need == Need.WHILE_OPEN) {
            remove(directory.path());
        }
        ApacheProcessFile.putBack(directory.path());
    }

    static void remove(Path stateDirectory) {
        Path place = ApacheProcessFile.placeIn(stateDirectory);
        if (Files.isDirectory(place)) {
            FileTrees.delete(place);
        }
    }
}

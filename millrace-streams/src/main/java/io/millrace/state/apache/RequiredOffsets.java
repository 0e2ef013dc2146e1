package io.millrace.state.apache;

import io.millrace.state.LocalFiles;
import io.millrace.state.LogPosition;
import io.millrace.state.StoreLog;
import io.millrace.support.FileTrees;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;

/**
 * The stores of a task that must each have an offset before Kafka Streams may start. Under exactly-once, it deletes the whole
 * task if one has none, and with it any rows that no changelog has. So a task with such rows names its logged stores in a
 * file, and keeps a recent position in the files of each.
 *
 * @param closed whether the task was closed just after a commit, so that each store's files are as far as its log
 */
public record RequiredOffsets(Map<String, StoreLog> byStore, boolean closed) {
    public static final RequiredOffsets NONE = new RequiredOffsets(Map.of(), true);

    private static final String VERSION = "1";
    private static final String CHANGELOG = "changelog.";
    private static final String SOURCE = "source.";
    private static final long RENEWAL_MS = Duration.ofMinutes(10).toMillis();

    /** By default, brokers keep deletions and expired windows for a day. */
    private static final long MAX_AGE_MS = Duration.ofHours(12).toMillis();

    /** Whether a store's files should be brought from the saved positions to the confirmed ones. */
    public static boolean isDue(Map<Integer, LogPosition> saved, Map<Integer, LogPosition> confirmed) {
        return hasOffset(confirmed)
                && (!hasOffset(saved) || caughtUpAtMs(confirmed) - caughtUpAtMs(saved) > RENEWAL_MS);
    }

    /** Kafka Streams names the last record that it has applied, so it has no offset for the start of a log. */
    public static boolean hasOffset(Map<Integer, LogPosition> positions) {
        return positions.values().stream()
                .anyMatch(position -> position.nextOffset() > 0 && position.caughtUpAtMs() != LogPosition.IN_DOUBT);
    }

    /** Whether the log is likely to have all that follows these positions. */
    public static boolean isRecent(Map<Integer, LogPosition> positions, long nowMs) {
        return hasOffset(positions) && nowMs - caughtUpAtMs(positions) < MAX_AGE_MS;
    }

    private static long caughtUpAtMs(Map<Integer, LogPosition> positions) {
        return positions.values().stream()
                .mapToLong(LogPosition::caughtUpAtMs)
                .min()
                .orElseThrow();
    }

    /** Takes the logs of all stores that Kafka Streams has files for, with null for a store that has none. */
    public static RequiredOffsets ofOpenTask(Map<String, @Nullable StoreLog> persistent) {
        Map<String, StoreLog> logged = new TreeMap<>();
        persistent.forEach((store, log) -> {
            if (log != null) {
                logged.put(store, log);
            }
        });
        boolean rebuildable =
                logged.size() == persistent.size() && logged.values().stream().allMatch(StoreLog::written);
        return rebuildable || logged.isEmpty() ? NONE : new RequiredOffsets(logged, false);
    }

    public boolean isEmpty() {
        return byStore.isEmpty();
    }

    public static RequiredOffsets in(Path taskDirectory) {
        Path file = LocalFiles.requiredOffsetsOf(taskDirectory);
        Properties fields = new Properties();
        try (InputStream in = Files.newInputStream(file)) {
            fields.load(in);
        } catch (NoSuchFileException e) {
            return NONE;
        } catch (IOException | IllegalArgumentException e) {
            throw unreadable(file, e);
        }
        if (!VERSION.equals(fields.getProperty("version"))) {
            throw unreadable(file, null);
        }
        Map<String, StoreLog> byStore = new TreeMap<>();
        for (String field : fields.stringPropertyNames()) {
            if (field.startsWith(CHANGELOG) || field.startsWith(SOURCE)) {
                byStore.put(
                        field.substring(field.indexOf('.') + 1),
                        new StoreLog(fields.getProperty(field), field.startsWith(CHANGELOG)));
            }
        }
        return new RequiredOffsets(byStore, Boolean.parseBoolean(fields.getProperty("closed")));
    }

    private static ProcessorStateException unreadable(Path file, @Nullable Exception cause) {
        return new ProcessorStateException(
                "Cannot read %s. Start the application on Millrace and close it, then try again.".formatted(file),
                cause);
    }

    /** Leaves no file if there are none. */
    public void saveIn(Path taskDirectory) {
        Path file = LocalFiles.requiredOffsetsOf(taskDirectory);
        if (isEmpty()) {
            FileTrees.delete(file);
            return;
        }
        Properties fields = new Properties();
        fields.setProperty("version", VERSION);
        fields.setProperty("closed", String.valueOf(closed));
        byStore.forEach((store, log) -> fields.setProperty((log.written() ? CHANGELOG : SOURCE) + store, log.topic()));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            fields.store(bytes, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        LocalFiles.replaceDurably(file, bytes.toByteArray());
    }
}

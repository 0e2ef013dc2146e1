package io.millrace.state;

import io.millrace.support.FileTrees;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.TaskId;

/** The files in the state directory: ours, and those that we share with Kafka Streams. The rest belong to users' own stores. */
public final class LocalFiles {
    public static final String CHECKPOINT = ".checkpoint";

    private static final String OURS = ".millrace";
    private static final String SHARED = "rocksdb";
    private static final Pattern TASK = Pattern.compile("\\d{1,9}_\\d{1,9}");

    private LocalFiles() {}

    /** Our files in an application's directory that belong to no task. */
    public static Path ofProcess(Path applicationDirectory) {
        return applicationDirectory.resolve("millrace");
    }

    /** What the guard knows of the stores without a changelog. */
    public static Path unloggedStoresOf(Path applicationDirectory) {
        return ofProcess(applicationDirectory).resolve("stores");
    }

    /** The tasks that have a directory, in order. */
    public static Set<TaskId> tasksIn(Path applicationDirectory) {
        return FileTrees.children(applicationDirectory).stream()
                .map(directory -> String.valueOf(directory.getFileName()))
                .filter(TASK.asMatchPredicate())
                .map(TaskId::parse)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The part of a task's directory that Kafka Streams does not look at. */
    public static Path ours(Path taskDirectory) {
        return taskDirectory.resolve(OURS);
    }

    public static Path databaseOf(Path taskDirectory, String store) {
        return ours(taskDirectory).resolve(URLEncoder.encode(store, StandardCharsets.UTF_8) + ".db");
    }

    /** Where both engines keep a key-value store, and Kafka Streams a versioned one. */
    public static Path sharedDatabaseOf(Path taskDirectory, String store) {
        return taskDirectory.resolve(SHARED).resolve(fileNameOf(store));
    }

    /** Where the progress of a shared database is while that is closed. */
    public static Path progressOf(Path taskDirectory, String store) {
        return ours(taskDirectory).resolve(URLEncoder.encode(store, StandardCharsets.UTF_8) + ".progress");
    }

    /** Where unreadable files wait if their store is filled from an input topic, which may have lost rows that they hold. */
    public static Path damagedOf(Path taskDirectory, String store) {
        return ours(taskDirectory).resolve(URLEncoder.encode(store, StandardCharsets.UTF_8) + ".damaged");
    }

    /** Moves files into a directory, and replaces nothing that is there. Returns their new place. */
    public static Path moveInto(Path directory, Path files) {
        Path place = directory.resolve(files.getFileName());
        while (Files.exists(place)) {
            place = Path.of(place + "+");
        }
        move(files, place);
        return place;
    }

    /** All places that may hold a built-in store. */
    public static List<Path> placesOf(Path taskDirectory, String store) {
        return List.of(
                databaseOf(taskDirectory, store),
                progressOf(taskDirectory, store),
                sharedDatabaseOf(taskDirectory, store));
    }

    /** Lists ours and the shared ones. */
    public static List<Path> databasesIn(Path taskDirectory) {
        return Stream.concat(
                        FileTrees.children(ours(taskDirectory)).stream()
                                .filter(file -> file.toString().endsWith(".db")),
                        FileTrees.children(taskDirectory.resolve(SHARED)).stream())
                .filter(database -> Files.exists(database.resolve("CURRENT")))
                .toList();
    }

    /** The positions of users' own stores. */
    public static Path registeredOf(Path taskDirectory) {
        return ours(taskDirectory).resolve("registered");
    }

    /** The stores without whose offsets Kafka Streams would delete rows that no changelog has. */
    public static Path requiredOffsetsOf(Path taskDirectory) {
        return ours(taskDirectory).resolve("required-offsets");
    }

    /** How far a closed task has come, for the group's leader. */
    public static Path positionOf(Path taskDirectory) {
        return ours(taskDirectory).resolve("position");
    }

    /** Is there if a start was refused because Kafka Streams had not closed the task. */
    public static Path refusalOf(Path taskDirectory) {
        return ours(taskDirectory).resolve("refused");
    }

    /** The name itself, as in Kafka Streams, unless that would lead out of its directory or be no name of a file. */
    public static String fileNameOf(String store) {
        return store.matches("\\.*|" + OURS + "|.*[/\\\\\\x00].*")
                ? "%" + URLEncoder.encode(store, StandardCharsets.UTF_8)
                : store;
    }

    /** After a kill, the file has its old content or the new. */
    public static void replace(Path file, byte[] content) {
        replace(file, content, StandardOpenOption.WRITE);
    }

    /** As {@link #replace(Path, byte[])}, and also after a power cut. */
    public static void replaceDurably(Path file, byte[] content) {
        replace(file, content, StandardOpenOption.SYNC);
    }

    private static void replace(Path file, byte[] content, OpenOption mode) {
        try {
            createPrivate(Objects.requireNonNull(file.getParent()));
            Path draft = Files.write(
                    file.resolveSibling(file.getFileName() + ".tmp"),
                    content,
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    mode);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    public static void move(Path from, Path to) {
        try {
            createPrivate(Objects.requireNonNull(to.getParent()));
            Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw failure(from, e);
        }
    }

    public static void createPrivate(Path directory) {
        try {
            if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.createDirectories(
                        directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            } else {
                Files.createDirectories(directory);
            }
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    /** Whether the directory holds anything that is neither ours nor shared. */
    public static boolean hasUsersFiles(Path taskDirectory) {
        return !usersFiles(taskDirectory).isEmpty();
    }

    /** The files of the users' stores that are named may also lie among the shared databases. */
    public static void deleteUsersFiles(Path taskDirectory, Collection<String> stores) {
        usersFiles(taskDirectory).forEach(FileTrees::delete);
        stores.forEach(store -> FileTrees.delete(sharedDatabaseOf(taskDirectory, store)));
    }

    private static List<Path> usersFiles(Path taskDirectory) {
        return FileTrees.children(taskDirectory).stream()
                .filter(file -> !Set.of(OURS, SHARED, CHECKPOINT).contains(String.valueOf(file.getFileName())))
                .toList();
    }

    public static ProcessorStateException failure(Path path, Exception cause) {
        return new ProcessorStateException(
                "Cannot change %s. Check that state.dir is writable and that its disk has room.".formatted(path),
                cause);
    }
}

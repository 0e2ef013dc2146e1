package io.millrace.runtime.lifecycle;

import io.millrace.state.LocalFiles;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.io.StringReader;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.LockException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The directory of one process, which is the same as in Kafka Streams: its lock, and the file that keeps its id from one run to the next. */
public final class StateDirectory implements AutoCloseable {
    private static final String VERSION = "1";
    static final String GLOBAL = "global";
    /** Closing any channel of a file drops the process's lock on it, so a second one must not even be opened. */
    private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final boolean groupWrites;
    private @Nullable Lock lock;
    private UUID processId = UUID.randomUUID();
    private int highestThread;

    /** Whether the application can run without it. */
    private boolean dispensable;

    /** @param file equals the identity of no other file */
    private record Lock(Path realPath, FileChannel channel, Object file) {}

    private StateDirectory(StreamsConfig config) {
        this(
                Path.of(
                        config.getString(StreamsConfig.STATE_DIR_CONFIG),
                        config.getString(StreamsConfig.APPLICATION_ID_CONFIG)),
                config.getBoolean(StreamsConfig.ALLOW_OS_GROUP_WRITE_ACCESS_CONFIG));
    }

    private StateDirectory(Path path, boolean groupWrites) {
        this.path = path;
        this.groupWrites = groupWrites;
    }

    /** Takes the directory of an application that is not running, and leaves its permissions as they are. */
    static StateDirectory take(Path path) {
        StateDirectory directory = new StateDirectory(path, false);
        try {
            directory.lock();
            Predecessors.settle(path);
            return directory;
        } catch (StreamsException e) {
            directory.close();
            throw e;
        }
    }

    /**
     * Takes the directory if the application has files to keep. One that has none may share {@code state.dir} with other
     * instances, or run without it; it takes the directory if it can, for the sake of a lasting id.
     */
    static StateDirectory open(StreamsConfig config, boolean keepsFiles) {
        StateDirectory directory = new StateDirectory(config);
        directory.dispensable = !keepsFiles;
        try {
            directory.lock();
            directory.restrictAccess();
            Predecessors.settle(directory.path);
            directory.readProcessFile();
        } catch (StreamsException e) {
            directory.close();
            if (keepsFiles) {
                throw e;
            }
        }
        return directory;
    }

    /** For an application whose stores are all in memory: takes the directory only if it is there already. */
    static StateDirectory openIfPresent(StreamsConfig config) {
        StateDirectory directory = new StateDirectory(config);
        return Files.isDirectory(directory.path) ? open(config, false) : directory;
    }

    /**
     * Where the process keeps its id. That is here, unless there is no such directory. Then it is in one among the temporary
     * files, which the caller must close too. As here, its lock keeps two live processes from having one id.
     */
    StateDirectory homeOfId(Path temporaryFiles) {
        if (Files.exists(path)) {
            return this;
        }
        return PrivateTempDirectory.insteadOf(path, temporaryFiles)
                .map(place -> new StateDirectory(place, false).takeIfPossible())
                .orElse(this);
    }

    private StateDirectory takeIfPossible() {
        dispensable = true;
        try {
            lock();
            readProcessFile();
        } catch (StreamsException e) {
            close();
        }
        return this;
    }

    Path path() {
        return path;
    }

    synchronized UUID processId() {
        return processId;
    }

    synchronized boolean isHeld() {
        return lock != null && lock.channel().isOpen();
    }

    /** The highest number that a thread of this process has ever had, and so its transactional id. */
    public synchronized int highestThread() {
        return highestThread;
    }

    public synchronized void noteThread(int number) {
        if (number > highestThread && isHeld()) {
            highestThread = number;
            writeProcessFile();
        }
    }

    synchronized void rename(UUID id) {
        processId = id;
        if (isHeld()) {
            writeProcessFile();
        }
    }

    /**
     * Takes the directory again if it has been deleted, and returns whether it had been.
     *
     * @throws LockException if another instance has been quicker
     */
    synchronized boolean retakeIfDeleted() {
        Lock held = lock;
        if (held == null || held.file().equals(identityOfLockFile())) {
            return false;
        }
        close();
        try {
            lock();
            restrictAccess();
        } catch (StreamsException e) {
            close();
            // The next call tries again.
            lock = new Lock(held.realPath(), held.channel(), new Object());
            throw e;
        }
        LoggerFactory.getLogger(StateDirectory.class)
                .warn("The state directory {} has been deleted, and is written again.", path);
        writeProcessFile();
        return true;
    }

    private Object identityOfLockFile() {
        try {
            return Objects.requireNonNullElse(
                    Files.readAttributes(path.resolve(".lock"), BasicFileAttributes.class)
                            .fileKey(),
                    path);
        } catch (IOException e) {
            return new Object();
        }
    }

    private synchronized void writeProcessFile() {
        String fields = "version=%s\nid=%s\nthreads=%s\n".formatted(VERSION, processId, highestThread);
        try {
            // With the usual permissions, since the owner's group may have to write here.
            Files.createDirectories(LocalFiles.ofProcess(path));
            LocalFiles.replaceDurably(processFile(), fields.getBytes(StandardCharsets.ISO_8859_1));
        } catch (IOException | ProcessorStateException e) {
            if (!dispensable) {
                throw unusable(e);
            }
            LoggerFactory.getLogger(StateDirectory.class)
                    .warn(
                            "Cannot write {}, so a restart may wait for session.timeout.ms. Cause: {}",
                            processFile(),
                            e.toString());
        }
    }

    private Path processFile() {
        return LocalFiles.ofProcess(path).resolve("process");
    }

    private synchronized void lock() {
        try {
            Files.createDirectories(path);
            Path realPath = path.toRealPath();
            if (!LOCKED.add(realPath)) {
                throw inUse();
            }
            try {
                lock = new Lock(
                        realPath,
                        FileChannel.open(path.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                        identityOfLockFile());
            } catch (IOException e) {
                LOCKED.remove(realPath);
                throw e;
            }
            if (lock.channel().tryLock() == null) {
                throw inUse();
            }
        } catch (OverlappingFileLockException e) {
            throw inUse();
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private void restrictAccess() {
        if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try {
                Files.setPosixFilePermissions(
                        path, PosixFilePermissions.fromString(groupWrites ? "rwxrwx---" : "rwx------"));
            } catch (IOException e) {
                // As when another user of the group made it, or the volume has no modes.
                LoggerFactory.getLogger(StateDirectory.class)
                        .warn("Cannot restrict access to {}. Check who may read it. Cause: {}", path, e.toString());
            }
        }
    }

    private synchronized void readProcessFile() {
        Path file = processFile();
        if (!Files.exists(file)) {
            return;
        }
        try {
            Properties fields = new Properties();
            fields.load(new StringReader(Files.readString(file, StandardCharsets.ISO_8859_1)));
            if (!VERSION.equals(fields.getProperty("version"))) {
                throw new IllegalArgumentException("its version is not " + VERSION);
            }
            UUID id = UUID.fromString(fields.getProperty("id", ""));
            highestThread = Integer.parseInt(fields.getProperty("threads", ""));
            processId = id;
        } catch (IllegalArgumentException e) {
            // The id only saves time at a restart. Stores carry their own versions and checkpoints.
            LoggerFactory.getLogger(StateDirectory.class)
                    .warn(
                            "{} is damaged, or from a later release. This process takes a new id and keeps its state.",
                            file);
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    /** Deletes the state of all tasks and global stores. Takes the lock for that long, if it is not held. */
    synchronized void clear(boolean keepsFiles) {
        if (isHeld()) {
            deleteState(directory -> true);
        } else if (keepsFiles && Files.exists(path)) {
            try {
                lock();
                deleteState(directory -> true);
            } finally {
                close();
            }
        }
    }

    void deleteUntouchedSince(long timeMs) {
        if (isHeld()) {
            deleteState(directory -> FileTrees.list(directory).stream()
                    .allMatch(file -> file.toFile().lastModified() < timeMs));
        }
    }

    private void deleteState(Predicate<Path> obsolete) {
        Stream.concat(
                        taskDirectoriesIn(path).stream(),
                        Stream.of(Predecessors.supersededIn(path)).filter(Files::exists))
                .filter(obsolete)
                .forEach(FileTrees::delete);
        if (taskDirectoriesIn(path).isEmpty()) {
            ApacheBarrier.remove(path);
        }
    }

    /** With that of the global stores. */
    static List<Path> taskDirectoriesIn(Path directory) {
        return Stream.concat(LocalFiles.tasksIn(directory).stream().map(TaskId::toString), Stream.of(GLOBAL))
                .map(directory::resolve)
                .filter(Files::isDirectory)
                .toList();
    }

    private LockException inUse() {
        return new LockException(
                "The state directory %s is locked by another instance of this application. Stop that one, or give each its own state.dir."
                        .formatted(path));
    }

    private ProcessorStateException unusable(Exception cause) {
        return new ProcessorStateException(
                "Cannot write the state directory %s. Set state.dir to a directory that this user may write."
                        .formatted(path),
                cause);
    }

    @Override
    public synchronized void close() {
        Lock held = lock;
        lock = null;
        if (held != null && held.channel().isOpen()) {
            try {
                held.channel().close();
            } catch (IOException e) {
                throw unusable(e);
            } finally {
                LOCKED.remove(held.realPath());
            }
        }
    }
}

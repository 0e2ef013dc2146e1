package io.millrace.runtime.lifecycle;

import io.millrace.state.LocalFiles;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.kafka.streams.errors.LockException;
import org.slf4j.LoggerFactory;

/**
 * Takes note of who has had a state directory last: Kafka Streams, or release 0.1.0, which kept its tasks in a
 * subdirectory. It needs the directory's lock. Each step can be repeated after a kill.
 */
final class Predecessors {
    private Predecessors() {}

    static void settle(Path directory) {
        if (!StateDirectory.taskDirectoriesIn(LocalFiles.ofProcess(directory)).isEmpty()) {
            moveFirstRelease(directory);
        }
        if (ApacheProcessFile.showsRunIn(directory)) {
            for (Path task : StateDirectory.taskDirectoriesIn(directory)) {
                FileTrees.delete(LocalFiles.registeredOf(task));
                FileTrees.delete(LocalFiles.refusalOf(task));
                FileTrees.delete(LocalFiles.positionOf(task));
            }
            FileTrees.delete(LocalFiles.unloggedStoresOf(directory));
        }
        ApacheProcessFile.setAside(directory);
    }

    static Path supersededIn(Path directory) {
        return LocalFiles.ofProcess(directory).resolve("superseded");
    }

    private static void moveFirstRelease(Path directory) {
        Path former = LocalFiles.ofProcess(directory);
        try (FileChannel lock =
                FileChannel.open(former.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            if (lock.tryLock() == null) {
                throw new OverlappingFileLockException();
            }
            List<Path> ours = StateDirectory.taskDirectoriesIn(former);
            List<Path> theirs = StateDirectory.taskDirectoriesIn(directory).stream()
                    .filter(task -> Files.notExists(LocalFiles.ours(task)))
                    .toList();
            // That release and Kafka Streams ignored each other's files, so the older set is stale.
            if (writtenAtMs(theirs) > writtenAtMs(ours)) {
                ours.forEach(task -> setAside(task, directory));
                return;
            }
            theirs.forEach(task -> setAside(task, directory));
            ApacheProcessFile.setAside(directory);
            for (Path task : ours) {
                Path place = directory.resolve(task.getFileName());
                if (Files.exists(place)) {
                    setAside(place, directory);
                }
                LocalFiles.createPrivate(LocalFiles.ours(task));
                LocalFiles.move(task, place);
            }
        } catch (OverlappingFileLockException e) {
            throw new LockException(
                    "The state directory %s is locked by an instance of an earlier release. Stop that one first."
                            .formatted(former));
        } catch (IOException e) {
            throw LocalFiles.failure(former, e);
        }
    }

    private static long writtenAtMs(List<Path> tasks) {
        return tasks.stream()
                .flatMap(task -> FileTrees.list(task).stream())
                .filter(Files::isRegularFile)
                .mapToLong(file -> file.toFile().lastModified())
                .max()
                .orElse(0);
    }

    /** They may hold rows that no topic has, so it is for the operator to delete them. */
    private static void setAside(Path task, Path directory) {
        Path place = LocalFiles.moveInto(supersededIn(directory), task);
        LoggerFactory.getLogger(Predecessors.class)
                .warn(
                        "The files in {} are out of date, and have been moved to {}. Delete them if you do not need them.",
                        task,
                        place);
    }
}

package io.millrace.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.streams.errors.ProcessorStateException;

/** Lists and deletes what lies under a path in the state directory. A tree that does not exist is empty. */
public final class FileTrees {
    private FileTrees() {}

    /** Children before their parents, and the root last. Files may vanish meanwhile, as those of an open database do. */
    public static List<Path> list(Path tree) {
        if (!Files.exists(tree)) {
            return List.of();
        }
        List<Path> paths = new ArrayList<>();
        try {
            collect(tree, paths);
        } catch (IOException | UncheckedIOException e) {
            throw new ProcessorStateException("Cannot read %s. Check its permissions.".formatted(tree), e);
        }
        paths.sort(Comparator.reverseOrder());
        return List.copyOf(paths);
    }

    private static void collect(Path path, List<Path> paths) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            List<Path> children;
            try (Stream<Path> listed = Files.list(path)) {
                children = listed.toList();
            } catch (NoSuchFileException e) {
                return;
            }
            for (Path child : children) {
                collect(child, paths);
            }
        }
        paths.add(path);
    }

    /** In the order of their names. */
    public static List<Path> children(Path directory) {
        return Stream.of(Objects.requireNonNullElse(directory.toFile().list(), new String[0]))
                .sorted()
                .map(directory::resolve)
                .toList();
    }

    public static void delete(Path tree) {
        delete(tree, path -> true);
    }

    /** A directory may be doomed only if all that it holds is. */
    public static void delete(Path tree, Predicate<Path> doomed) {
        try {
            for (Path path : list(tree)) {
                if (doomed.test(path)) {
                    Files.deleteIfExists(path);
                }
            }
        } catch (IOException e) {
            throw new ProcessorStateException("Cannot delete %s. Check that state.dir is writable.".formatted(tree), e);
        }
    }
}

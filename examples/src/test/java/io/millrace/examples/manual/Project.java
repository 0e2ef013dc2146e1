package io.millrace.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The files of the checkout. */
final class Project {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private Project() {}

    /** Leaves out what Git and the build have made. */
    static List<Path> files(String glob) {
        var matcher = ROOT.getFileSystem().getPathMatcher("glob:" + glob);
        List<Path> found = new ArrayList<>();
        Deque<Path> directories = new ArrayDeque<>(List.of(ROOT));
        while (!directories.isEmpty()) {
            try (var entries = Files.newDirectoryStream(directories.remove())) {
                for (Path entry : entries) {
                    if (!Files.isDirectory(entry)) {
                        if (matcher.matches(ROOT.relativize(entry))) {
                            found.add(entry);
                        }
                    } else if (!entry.endsWith("target") && !entry.endsWith(".git")) {
                        directories.add(entry);
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        assertThat(found).as(glob).isNotEmpty();
        return found;
    }

    static String read(Path file) {
        try {
            return Files.readString(ROOT.resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

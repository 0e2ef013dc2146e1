package io.millrace.check;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The classes of an archive or a directory, without those of the archives in it. One jar may hold several libraries and
 * the application too, as a shaded one does.
 *
 * @param name what the user knows it by
 */
record Jar(String name, Path root, Map<String, ClassFile> classes) {
    private static final String ENGINE = "io/millrace/";

    boolean holds(Library library) {
        return library.landmarks.stream().anyMatch(classes::containsKey);
    }

    boolean holdsMillrace() {
        return holds(Library.STREAMS) && classes.keySet().stream().anyMatch(type -> type.startsWith(ENGINE));
    }

    /** A shaded jar may hold both engines. Then only the file with its version gives Apache's away. */
    boolean holdsApache() {
        return holds(Library.STREAMS)
                && (!holdsMillrace() || Files.exists(root.resolve("kafka/kafka-streams-version.properties")));
    }

    List<ClassFile> classesOf(Library library) {
        return holds(library) ? select(type -> libraryOf(type) == library) : List.of();
    }

    /** The classes that a swap leaves as they are. */
    List<ClassFile> otherClasses() {
        Set<Library> held = Stream.of(Library.values()).filter(this::holds).collect(Collectors.toSet());
        return select(type -> !held.contains(libraryOf(type)));
    }

    private static @Nullable Library libraryOf(String type) {
        return type.startsWith(ENGINE) && !type.startsWith(ENGINE + "check/") ? Library.STREAMS : Library.of(type);
    }

    private List<ClassFile> select(Predicate<String> wanted) {
        return classes.values().stream()
                .filter(type -> wanted.test(type.name()))
                .toList();
    }
}

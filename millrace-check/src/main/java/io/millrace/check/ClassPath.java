package io.millrace.check;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** Finds classes and their members. The first class of a name wins, and the JDK's come last. */
final class ClassPath {
    private static final FileSystem JDK = FileSystems.getFileSystem(URI.create("jrt:/"));

    /** A method or a field. Their descriptors never look alike. */
    record Member(ClassFile owner, String name, String descriptor, int access) {}

    /**
     * A class and all its supertypes: first the classes, from the bottom up, and then the interfaces.
     *
     * @param complete false if one of them cannot be found, and so could declare anything
     * @param library that of the nearest one that a swap can change
     */
    record Lineage(
            List<ClassFile> types,
            boolean complete,
            @Nullable Library library) {
        boolean includes(String name) {
            return types.stream().anyMatch(type -> type.name().equals(name));
        }
    }

    private final Map<String, Optional<ClassFile>> classes = new HashMap<>();
    private final Map<String, Lineage> lineages = new HashMap<>();
    private final Map<String, List<Member>> members = new HashMap<>();

    ClassPath(List<List<ClassFile>> parts) {
        parts.forEach(part -> part.forEach(type -> classes.putIfAbsent(type.name(), Optional.of(type))));
    }

    @Nullable
    ClassFile find(String name) {
        return classes.computeIfAbsent(name, ClassPath::findInJdk).orElse(null);
    }

    Lineage lineage(String name) {
        return lineages.computeIfAbsent(name, this::trace);
    }

    List<Member> members(ClassFile type) {
        return members.computeIfAbsent(type.name(), name -> {
            ClassNode node = type.parse(ClassReader.SKIP_CODE);
            return Stream.concat(
                            node.methods.stream().map(m -> new Member(type, m.name, m.desc, m.access)),
                            node.fields.stream().map(f -> new Member(type, f.name, f.desc, f.access)))
                    .toList();
        });
    }

    /** What the JVM would pick: a class's member before an interface's, and of those the most specific one with a body. */
    @Nullable
    Member resolve(String owner, String name, String descriptor) {
        List<Member> candidates = lineage(owner).types().stream()
                .filter(type -> type.name().equals(owner) || !name.equals("<init>"))
                .flatMap(type -> members(type).stream())
                .filter(member ->
                        member.name().equals(name) && member.descriptor().equals(descriptor))
                .filter(member -> member.owner().name().equals(owner) || isInherited(member))
                .toList();
        if (!candidates.isEmpty() && !candidates.get(0).owner().isInterface()) {
            return candidates.get(0);
        }
        return candidates.stream()
                .filter(member -> candidates.stream().noneMatch(other -> overrides(other, member)))
                .min(Comparator.comparing(member -> Modifier.isAbstract(member.access())))
                .orElse(null);
    }

    private static boolean isInherited(Member member) {
        return !member.owner().isInterface()
                || !member.descriptor().startsWith("(")
                || (member.access() & (Modifier.STATIC | Modifier.PRIVATE)) == 0;
    }

    private boolean overrides(Member lower, Member upper) {
        String name = upper.owner().name();
        return !lower.owner().name().equals(name)
                && lineage(lower.owner().name()).includes(name);
    }

    private Lineage trace(String name) {
        var types = new ArrayList<ClassFile>();
        var seen = new HashSet<String>();
        var pending = new ArrayDeque<>(List.of(name));
        Library library = null;
        while (!pending.isEmpty()) {
            String next = pending.remove();
            library = library == null ? Library.of(next) : library;
            ClassFile type = seen.add(next) ? find(next) : null;
            if (type != null) {
                types.add(type);
                pending.addAll(type.parents());
            }
        }
        // Object is every interface's superclass, so the walk can meet it before a class's other superclasses.
        types.sort(Comparator.comparing(ClassFile::isInterface)
                .thenComparing(type -> type.parents().isEmpty()));
        return new Lineage(types, types.size() == seen.size(), library);
    }

    private static Optional<ClassFile> findInJdk(String name) {
        Path modules =
                JDK.getPath("/packages", name.replaceFirst("/?[^/]*$", "").replace('/', '.'));
        if (!name.contains("/") || !Files.isDirectory(modules)) {
            return Optional.empty();
        }
        try (Stream<Path> links = Files.list(modules)) {
            Path file = links.map(
                            link -> JDK.getPath("/modules", link.getFileName().toString(), name + ".class"))
                    .filter(Files::exists)
                    .findFirst()
                    .orElse(null);
            return file == null ? Optional.empty() : Optional.of(ClassFile.of(Files.readAllBytes(file), file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package io.millrace.check;

import io.millrace.check.Report.Level;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.utils.internals.AppInfoParser;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.TopologyTestDriver;
import org.objectweb.asm.tree.ClassNode;
import org.rocksdb.RocksDB;

/** Works out the class path that an application would have after the swap, and links every class on it. */
final class JarCheck {
    private final List<Jar> given;
    private final List<Jar> build;
    private final Report report;

    private JarCheck(List<Jar> given, List<Jar> build, Report report) {
        this.given = given;
        this.build = build;
        this.report = report;
    }

    static void run(List<Path> files, Report report) throws IOException {
        try (var reader = new JarReader(report)) {
            var given = new ArrayList<Jar>();
            for (Path file : files) {
                List<Jar> jars = reader.read(file);
                if (jars.size() == 1 && jars.get(0).classes().isEmpty()) {
                    report.add(Level.WARNING, file + " holds no classes.");
                }
                given.addAll(jars);
            }
            if (!given.isEmpty()) {
                // Millrace's classes are those that this command runs with, so no list of them can go stale.
                List<Jar> build = Stream.of(KafkaStreams.class, TopologyTestDriver.class, Producer.class, RocksDB.class)
                        .map(JarCheck::locationOf)
                        .distinct()
                        .flatMap(location -> reader.read(location).stream())
                        .toList();
                new JarCheck(given, build, report).check();
            }
        }
    }

    private void check() {
        boolean swapped = given.stream().anyMatch(Jar::holdsMillrace);
        for (Jar jar : given) {
            if (jar.holdsApache() && swapped) {
                report.add(
                        Level.BLOCKER,
                        jar.name() + " holds Apache Kafka Streams, and Millrace is there too. Exclude Apache's.");
            } else if (jar.holdsApache()) {
                report.add(Level.NOTE, jar.name() + " holds Apache Kafka Streams. The swap must remove that.");
            }
        }
        if (given.stream().noneMatch(jar -> jar.holds(Library.CLIENTS))) {
            report.add(Level.WARNING, "kafka-clients is not among the files. Name the application's libraries too.");
        }
        List<ClassFile> clients = choose(
                Library.CLIENTS,
                Level.BLOCKER,
                "Use 4.1 or later. The swap brings %s, unless the build pins a version, as Spring Boot does."
                        .formatted(AppInfoParser.getVersion()));
        // Few builds name RocksDB themselves, so it mostly leaves with Apache's jar.
        List<ClassFile> rocksDb = choose(
                Library.ROCKSDB,
                swapped ? Level.BLOCKER : Level.WARNING,
                "Millrace brings its own version, so the build must not pin this one.");
        List<ClassFile> application =
                given.stream().flatMap(jar -> jar.otherClasses().stream()).toList();
        link(new ClassPath(List.of(classesOf(build, Library.STREAMS), clients, rocksDb, application)), application);
    }

    /** The application keeps its own version of a library if Millrace links against it, and otherwise gets Millrace's. */
    private List<ClassFile> choose(Library library, Level ifUnfit, String remedy) {
        List<ClassFile> engine = classesOf(build, Library.STREAMS);
        var fit = new ArrayList<Jar>();
        for (Jar jar : given.stream().filter(each -> each.holds(library)).toList()) {
            var path = new ClassPath(List.of(engine, jar.classesOf(library)));
            List<Fault> lacking = engine.stream()
                    .flatMap(type -> new Linker(path, type.parse(0)).faults().stream())
                    .filter(fault -> fault.library() == library && fault.kind() != Fault.Kind.UNIMPLEMENTED)
                    .distinct()
                    .toList();
            if (lacking.isEmpty()) {
                fit.add(jar);
            } else {
                String problem = library == Library.CLIENTS ? "is too old for" : "does not fit";
                report.add(ifUnfit, "The %s in %s %s Millrace.".formatted(library.artifact, jar.name(), problem));
                report.detail("%s, among %d that Millrace needs.".formatted(lacking.get(0), lacking.size()));
                report.detail(remedy);
            }
        }
        return classesOf(fit.isEmpty() ? build : fit, library);
    }

    private void link(ClassPath after, List<ClassFile> application) {
        Map<Library, List<ClassFile>> former = Map.of(
                Library.STREAMS,
                        classesOf(given.stream().filter(Jar::holdsApache).toList(), Library.STREAMS),
                Library.CLIENTS, classesOf(given, Library.CLIENTS),
                Library.ROCKSDB, classesOf(given, Library.ROCKSDB));
        var before = new ClassPath(
                Stream.concat(former.values().stream(), Stream.of(application)).toList());
        int users = 0;
        boolean links = true;
        for (Jar jar : given) {
            var needs = new TreeMap<Fault, List<String>>(Comparator.comparing(Fault::toString));
            for (ClassFile type : jar.otherClasses()) {
                try {
                    ClassNode node = type.parse(0);
                    var linker = new Linker(after, node);
                    users += linker.usesStreams() ? 1 : 0;
                    Set<Fault> old = linker.faults().isEmpty() ? Set.of() : new Linker(before, node).faults();
                    for (Fault fault : linker.faults()) {
                        // What does not link today either is code that the application never runs.
                        if (!old.contains(fault)
                                || former.getOrDefault(fault.library(), List.of())
                                        .isEmpty()) {
                            needs.computeIfAbsent(fault, any -> new ArrayList<>())
                                    .add(type.name());
                        }
                    }
                } catch (RuntimeException e) {
                    report.add(
                            Level.ERROR,
                            "%s is damaged: %s cannot be linked (%s).".formatted(jar.name(), type.name(), e));
                }
            }
            links &= needs.isEmpty();
            // New clients drop what libraries only wrap or offer. The old clients are the blocker.
            describe(
                    Level.BLOCKER, jar.name() + " would not link:", needs, fault -> fault.library() != Library.CLIENTS);
            describe(
                    Level.WARNING,
                    jar.name() + " would fail if it ran this on the newer kafka-clients:",
                    needs,
                    fault -> fault.library() == Library.CLIENTS);
        }
        if (users == 0) {
            report.add(
                    Level.ERROR,
                    "No class in %s uses Kafka Streams. Name the application's own jar."
                            .formatted(given.size() == 1 ? given.get(0).name() : "these files"));
        } else if (links) {
            report.add(Level.OK, "Everything links. Classes that use Kafka Streams: %d.".formatted(users));
        }
    }

    private void describe(Level level, String heading, Map<Fault, List<String>> needs, Predicate<Fault> which) {
        List<Fault> faults = needs.keySet().stream().filter(which).toList();
        if (!faults.isEmpty()) {
            report.add(level, heading);
        }
        faults.forEach(fault -> {
            List<String> users = needs.getOrDefault(fault, List.of());
            String others = users.size() == 1 ? "" : " and %d more".formatted(users.size() - 1);
            report.detail(fault.toString());
            report.detail("  for " + users.get(0).replace('/', '.') + others);
        });
    }

    private static List<ClassFile> classesOf(List<Jar> jars, Library library) {
        return jars.stream().flatMap(jar -> jar.classesOf(library).stream()).toList();
    }

    private static Path locationOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}

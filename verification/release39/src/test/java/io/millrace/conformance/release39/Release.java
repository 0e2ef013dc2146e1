package io.millrace.conformance.release39;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.kafka.streams.Topology;

/** A class loader in which the applications meet one engine and its clients. */
final class Release extends URLClassLoader {
    private static final String APPLICATIONS = "io.millrace.conformance.old.";

    private final List<String> ownPackages;

    private Release(List<String> ownPackages, Path... classPath) {
        super(Arrays.stream(classPath).map(Release::url).toArray(URL[]::new), Release.class.getClassLoader());
        this.ownPackages = ownPackages;
    }

    static Release kafkaStreams(Path applications) {
        return new Release(
                List.of(APPLICATIONS, "org.apache.kafka."),
                applications,
                oldJar("kafka-streams"),
                oldJar("kafka-streams-test-utils"),
                oldJar("kafka-clients"));
    }

    static Release millrace(Path applications) {
        return new Release(List.of(APPLICATIONS), applications);
    }

    static Release millraceOnOldClients() {
        return new Release(
                List.of("io.millrace.", "org.apache.kafka."), origin(Topology.class), oldJar("kafka-clients"));
    }

    private static Path origin(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    private static Path oldJar(String name) {
        return Path.of(System.getProperty("peer.directory"), name + ".jar");
    }

    @SuppressWarnings("unchecked") // Every Application is one.
    List<String> run(String application, long seed, Path directory) throws ReflectiveOperationException {
        // Kafka's configuration loads classes by name through the thread's loader.
        ClassLoader outer = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(this);
        try {
            Object program =
                    loadClass(APPLICATIONS + application).getConstructor().newInstance();
            return ((BiFunction<Long, Path, List<String>>) program).apply(seed, directory);
        } finally {
            Thread.currentThread().setContextClassLoader(outer);
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (ownPackages.stream().noneMatch(name::startsWith)) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded == null ? findClass(name) : loaded;
        }
    }

    /** The clients read their version from a resource. */
    @Override
    public URL getResource(String name) {
        URL own = findResource(name);
        return own == null ? super.getResource(name) : own;
    }

    private static URL url(Path path) {
        try {
            return path.toUri().toURL();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

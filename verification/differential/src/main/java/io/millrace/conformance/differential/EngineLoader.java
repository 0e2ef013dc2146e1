package io.millrace.conformance.differential;

import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Loads one engine and its own copy of the interpreter. All else, such as the Kafka clients, RocksDB's native library
 * and the scenarios, is shared through the parent.
 */
public final class EngineLoader extends URLClassLoader {
    static final String INTERPRETER_PACKAGE = "io.millrace.conformance.interpreter.";

    public EngineLoader(List<Path> classPath) {
        super(urls(classPath), EngineLoader.class.getClassLoader());
    }

    private static URL[] urls(List<Path> classPath) {
        URL harness = EngineLoader.class.getProtectionDomain().getCodeSource().getLocation();
        return Stream.concat(classPath.stream().map(EngineLoader::url), Stream.of(harness))
                .toArray(URL[]::new);
    }

    private static URL url(Path path) {
        try {
            return path.toUri().toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }

    // The parent may hold the other engine, so a class that this one lacks must stay missing.
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        boolean own = name.startsWith("org.apache.kafka.streams.")
                || name.startsWith(INTERPRETER_PACKAGE)
                || (name.startsWith("io.millrace.") && !name.startsWith("io.millrace.conformance."));
        if (!own) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded == null ? findClass(name) : loaded;
        }
    }
}

package io.millrace.soak;

import io.millrace.broker.LocalBroker;
import io.millrace.broker.TemporaryDirectory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.rocksdb.util.Environment;

/** The processes and files of a soak. They are gone when it is closed, or when this JVM is told to end. */
final class Site implements AutoCloseable {
    final LocalBroker broker;
    final List<Host> hosts;
    private final TemporaryDirectory directory;
    private final Thread onSignal = new Thread(this::release);

    Site(Guarantee guarantee, int brokers, Path logs) {
        broker = brokers == 1
                ? LocalBroker.fork(Map.of(), List.of("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"))
                : LocalBroker.cluster(brokers, Map.of());
        directory = TemporaryDirectory.create("millrace-soak-");
        hosts = IntStream.range(0, Fault.HOSTS)
                .mapToObj(i -> new Host(
                        Character.toString('a' + i), directory.path(), logs, broker.bootstrapServers(), guarantee))
                .toList();
        Runtime.getRuntime().addShutdownHook(onSignal);
    }

    void start() throws IOException {
        String library = Environment.getJniLibraryFileName("rocksdb");
        try (InputStream in = Objects.requireNonNull(Environment.class.getResourceAsStream("/" + library), library)) {
            Files.copy(in, directory.path().resolve(library));
        }
        broker.createTopic(Shop.INPUT, Shop.PARTITIONS);
        broker.createTopic(Shop.OUTPUT, Shop.PARTITIONS);
        for (Host host : hosts) {
            host.start();
        }
    }

    private synchronized void release() {
        try (broker;
                directory) {
            hosts.forEach(Host::retire);
        }
    }

    @Override
    public void close() {
        release();
        Runtime.getRuntime().removeShutdownHook(onSignal);
    }
}

package io.millrace.console;

import io.millrace.console.query.RoutedStore;
import java.net.URI;
import org.apache.kafka.streams.KafkaStreams;

/** The console of one {@link KafkaStreams}. Safe for any thread. */
public final class Console {
    private final ConsoleProvider.Running running;

    private Console(ConsoleProvider.Running running) {
        this.running = running;
    }

    /**
     * Returns the console that an instance has had since it was created.
     *
     * @throws IllegalStateException if {@code millrace.console.port} is not set, or the instance is closed
     */
    public static Console of(KafkaStreams streams) {
        return new Console(ConsoleProvider.of(streams));
    }

    /** Returns where it can be reached, such as {@code http://127.0.0.1:7070}. */
    public URI address() {
        return running.server.self().address();
    }

    /**
     * Returns a view of all partitions of a store, on all instances. It may be kept for as long as this instance runs.
     *
     * @throws io.millrace.console.query.QueryException if the topology has no such store
     */
    public <K, V> RoutedStore<K, V> store(String name) {
        return running.router.store(name);
    }
}

package io.millrace.spi;

import io.millrace.config.ConsoleSettings;
import java.util.Optional;
import java.util.ServiceLoader;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;

/** A console, as the instance that it serves sees it. The engine finds its jar as a service. */
public interface ConsoleService extends AutoCloseable {
    /** What the group's other consoles need to reach this one. The engine only passes it on. */
    String address();

    /** Begins to answer, now that the instance is whole. */
    void serve();

    /** May be called more than once, and from any thread. */
    @Override
    void close();

    /** The service that {@code millrace-console} provides. */
    interface Provider {
        /** Takes the port. Neither the owner nor the instance may be called before {@link ConsoleService#serve}. */
        ConsoleService open(KafkaStreams owner, InstanceView instance, StreamsConfig config);
    }

    /** Empty unless the settings ask for a console. */
    static Optional<Provider> providerFor(StreamsConfig config) {
        return new ConsoleSettings(config)
                .ports()
                .map(ports -> ServiceLoader.load(Provider.class, ConsoleService.class.getClassLoader())
                        .findFirst()
                        .orElseThrow(() -> new ConfigException(ConsoleSettings.PORT
                                + " is set, but the console is not on the class path. Add the dependency"
                                + " io.millrace:millrace-console, or remove the setting.")));
    }
}

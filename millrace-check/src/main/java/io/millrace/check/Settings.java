package io.millrace.check;

import io.millrace.check.Report.Level;
import io.millrace.config.Guarantee;
import io.millrace.support.Causes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.streams.StreamsConfig;

/**
 * An application's settings, as the engine would hand them to its clients. They hold secrets, and a slip in the file can
 * move one into any name or value. So nothing from the file is printed, and no message of an exception that may quote it.
 */
final class Settings {
    private static final int MAX_BYTES = 1 << 20;
    private static final String CLIENT_ID = "millrace-check";

    private final StreamsConfig config;

    private Settings(StreamsConfig config) {
        this.config = config;
    }

    /** Reports a file that it cannot use. */
    static Optional<Settings> read(Path file, Report report) {
        String problem;
        try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
            byte[] bytes = in.readNBytes(MAX_BYTES);
            var properties = new Properties();
            properties.load(new ByteArrayInputStream(bytes));
            if (in.read() >= 0) {
                problem = "is too large for a properties file.";
            } else if (properties.getProperty("bootstrap.servers", "").isBlank()) {
                problem = "has no bootstrap.servers. It must be a properties file, not in UTF-16, with the names that"
                        + " Kafka Streams takes and no framework's prefix.";
            } else if (!Topic.isValid(
                    properties.getProperty("application.id", "").trim())) {
                problem = "has no application.id, or one that cannot be part of a topic's name. Values take no quotes.";
            } else {
                properties.keySet().removeIf(Settings::namesApplicationCode);
                return Optional.of(new Settings(new StreamsConfig(properties)));
            }
        } catch (NoSuchFileException e) {
            problem = "does not exist.";
        } catch (IOException e) {
            problem = "cannot be read: " + e;
        } catch (IllegalArgumentException e) {
            problem = "has a malformed \\u escape or value. In a properties file, a backslash is written twice.";
        } catch (RuntimeException e) {
            problem = "has settings that Millrace would refuse: " + explain(e);
        }
        report.add(Level.ERROR, file + " " + problem);
        return Optional.empty();
    }

    /** Serdes, handlers and the like are not on this class path, and must not run. */
    private static boolean namesApplicationCode(Object name) {
        ConfigDef.ConfigKey key = StreamsConfig.configDef().configKeys().get(name);
        return key != null && key.type == ConfigDef.Type.CLASS;
    }

    /** The types of a failure and its causes, and the known settings that their messages name. */
    static String explain(Throwable failure) {
        List<Throwable> causes = Causes.of(failure);
        Set<String> words = causes.stream()
                .flatMap(cause -> Stream.of(String.valueOf(cause.getMessage()).split("[^\\w.]+|\\.(?!\\w)")))
                .collect(Collectors.toSet());
        String named = Stream.of(
                        StreamsConfig.configDef().names(), ProducerConfig.configNames(), ConsumerConfig.configNames())
                .flatMap(Set::stream)
                .filter(name -> name.contains(".") && words.contains(name))
                .distinct()
                .sorted()
                .collect(Collectors.joining(", "));
        String types = causes.stream()
                .map(cause -> cause.getClass().getSimpleName())
                .distinct()
                .collect(Collectors.joining(" from "));
        return types + (named.isEmpty() ? "." : ", about " + named + ".");
    }

    String applicationId() {
        return config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
    }

    int replicationFactor() {
        return config.getInt(StreamsConfig.REPLICATION_FACTOR_CONFIG);
    }

    Guarantee guarantee() {
        return Guarantee.of(config);
    }

    Map<String, Object> admin() {
        return forConnecting(config.getAdminConfigs(CLIENT_ID));
    }

    Map<String, Object> consumer() {
        return forConnecting(config.getMainConsumerConfigs(applicationId(), CLIENT_ID, 0));
    }

    Map<String, Object> producer() {
        return forConnecting(config.getProducerConfigs(CLIENT_ID));
    }

    // Reporters send metrics to other hosts.
    private static Map<String, Object> forConnecting(Map<String, Object> client) {
        var settings = new HashMap<>(client);
        settings.put("metric.reporters", "");
        settings.put("enable.metrics.push", false);
        settings.put("request.timeout.ms", Connection.TIMEOUT_MS);
        settings.put("default.api.timeout.ms", Connection.TIMEOUT_MS);
        return settings;
    }
}

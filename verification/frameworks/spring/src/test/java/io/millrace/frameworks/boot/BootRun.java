package io.millrace.frameworks.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.frameworks.Cluster;
import io.millrace.frameworks.Engine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.streams.KafkaStreamsInteractiveQueryService;

/**
 * A word count from {@code <id>-lines} to {@code <id>-totals} as a Spring Boot application. The tests of Spring Boot 3
 * compile this package too, against their own release.
 */
public record BootRun(Class<?> application, String id, Path state, List<String> streamsProperties) {
    /** The input must have "to" once and "be" twice. The caller's checks see the restarted instance. */
    public void countThroughARestartAndStop(Consumer<KafkaStreams> checks) {
        Engine.requireOnlyMillrace(application);
        KafkaStreams streams;
        try (ConfigurableApplicationContext context = start()) {
            eventually(() -> assertThat(Cluster.counts(id + "-totals")).isEqualTo(Map.of("to", 1L, "be", 2L)));
            assertThat(context.getBean(MeterRegistry.class).getMeters())
                    .anyMatch(meter -> meter.getId().getName().equals("kafka.stream.alive.stream.threads"));

            var factory = context.getBean(StreamsBuilderFactoryBean.class);
            factory.stop();
            Cluster.send(id + "-lines", "be");
            factory.start();
            eventually(() -> assertThat(Cluster.counts(id + "-totals")).isEqualTo(Map.of("to", 1L, "be", 3L)));

            var queries = new KafkaStreamsInteractiveQueryService(factory);
            eventually(() -> assertThat(
                            queries.retrieveQueryableStore("counts", QueryableStoreTypes.<String, Long>keyValueStore())
                                    .get("be"))
                    .isEqualTo(3));
            streams = factory.getKafkaStreams();
            checks.accept(streams);
        }
        eventually(() -> assertThat(streams.state()).isEqualTo(KafkaStreams.State.NOT_RUNNING));
    }

    private ConfigurableApplicationContext start() {
        Stream<String> own = Stream.of(
                "--spring.kafka.bootstrap-servers=" + Cluster.address(),
                "--spring.kafka.streams.application-id=" + id,
                "--spring.kafka.streams.state-dir=" + state);
        Stream<String> given =
                streamsProperties.stream().map(property -> "--spring.kafka.streams.properties." + property);
        return SpringApplication.run(application, Stream.concat(own, given).toArray(String[]::new));
    }

    /** Spring wraps the failure to find a store in an {@link IllegalStateException}. */
    public static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(Cluster.PATIENCE)
                .ignoreExceptionsMatching(
                        e -> e instanceof InvalidStateStoreException || e instanceof IllegalStateException)
                .untilAsserted(assertion);
    }
}

package io.millrace.frameworks.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.frameworks.Cluster;
import io.millrace.frameworks.Engine;
import io.millrace.frameworks.Words;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.streams.KafkaStreamsInteractiveQueryService;

class EnableKafkaStreamsTest {
    @TempDir
    Path state;

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @EnableKafkaStreams
    static class Application {
        @Bean
        KStream<String, Long> counts(StreamsBuilder builder) {
            var counts = Words.count(
                    builder.stream("boot-lines", Consumed.with(Serdes.String(), Serdes.String())), "counts");
            counts.to("boot-totals", Produced.with(Serdes.String(), Serdes.Long()));
            return counts;
        }
    }

    @Test
    void anApplicationCountsExactlyOnceThroughARestartAndStopsWithItsContext() {
        Engine.requireOnlyMillrace(getClass());
        Cluster.createTopics("boot-lines", "boot-totals");
        Cluster.send("boot-lines", "to be", "be");
        KafkaStreams streams;
        try (ConfigurableApplicationContext context = start()) {
            eventually(() -> assertThat(Cluster.counts("boot-totals")).isEqualTo(Map.of("to", 1L, "be", 2L)));
            assertThat(context.getBean(MeterRegistry.class).getMeters())
                    .anyMatch(meter -> meter.getId().getName().equals("kafka.stream.alive.stream.threads"));

            var factory = context.getBean(StreamsBuilderFactoryBean.class);
            factory.stop();
            Cluster.send("boot-lines", "be");
            factory.start();
            eventually(() -> assertThat(Cluster.counts("boot-totals")).isEqualTo(Map.of("to", 1L, "be", 3L)));
            var queries = new KafkaStreamsInteractiveQueryService(factory);
            eventually(() -> assertThat(
                            queries.retrieveQueryableStore("counts", QueryableStoreTypes.<String, Long>keyValueStore())
                                    .get("be"))
                    .isEqualTo(3));
            streams = factory.getKafkaStreams();
        }
        eventually(() -> assertThat(streams.state()).isEqualTo(KafkaStreams.State.NOT_RUNNING));
    }

    private ConfigurableApplicationContext start() {
        return SpringApplication.run(
                Application.class,
                "--spring.kafka.bootstrap-servers=" + Cluster.address(),
                "--spring.kafka.streams.application-id=boot",
                "--spring.kafka.streams.state-dir=" + state,
                "--spring.kafka.streams.properties.processing.guarantee=exactly_once_v2");
    }

    /** Spring wraps the failure to find a store in an {@link IllegalStateException}. */
    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(Cluster.PATIENCE)
                .ignoreExceptionsMatching(
                        e -> e instanceof InvalidStateStoreException || e instanceof IllegalStateException)
                .untilAsserted(assertion);
    }
}

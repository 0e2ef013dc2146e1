package io.millrace.frameworks.spring3;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.frameworks.Cluster;
import io.millrace.frameworks.Engine;
import io.millrace.frameworks.Words;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.ValueTransformer;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.streams.KafkaStreamsInteractiveQueryService;

/** An application as the tutorials of its day write it, with the API and the settings of Kafka Streams 3. */
@SuppressWarnings("deprecation")
class SpringBoot3Test {
    @TempDir
    Path state;

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @EnableKafkaStreams
    static class Application {
        @Bean
        KStream<String, Long> counts(StreamsBuilder builder) {
            KStream<String, String> lines = builder.stream(
                            "boot3-lines", Consumed.with(Serdes.String(), Serdes.String()))
                    .through("boot3-copies");
            var counts = Words.count(lines.transformValues(LowerCase::new), "counts");
            counts.to("boot3-totals", Produced.with(Serdes.String(), Serdes.Long()));
            return counts;
        }
    }

    private static final class LowerCase implements ValueTransformer<String, String> {
        @Override
        public void init(ProcessorContext context) {}

        @Override
        public String transform(String line) {
            return line.toLowerCase(Locale.ROOT);
        }

        @Override
        public void close() {}
    }

    @Test
    void anApplicationCountsExactlyOnceThroughARestartAndStopsWithItsContext() {
        Engine.requireOnlyMillrace(getClass());
        assertThat(SpringBootVersion.getVersion()).startsWith("3.5.");
        Cluster.createTopics("boot3-lines", "boot3-copies", "boot3-totals");
        Cluster.send("boot3-lines", "To be", "BE");

        KafkaStreams streams;
        try (ConfigurableApplicationContext context = start()) {
            eventually(() -> assertThat(Cluster.counts("boot3-totals")).isEqualTo(Map.of("to", 1L, "be", 2L)));
            assertThat(context.getBean(MeterRegistry.class).getMeters())
                    .anyMatch(meter -> meter.getId().getName().equals("kafka.stream.alive.stream.threads"));

            var factory = context.getBean(StreamsBuilderFactoryBean.class);
            factory.stop();
            Cluster.send("boot3-lines", "be");
            factory.start();
            eventually(() -> assertThat(Cluster.counts("boot3-totals")).isEqualTo(Map.of("to", 1L, "be", 3L)));

            var queries = new KafkaStreamsInteractiveQueryService(factory);
            eventually(() -> assertThat(
                            queries.retrieveQueryableStore("counts", QueryableStoreTypes.<String, Long>keyValueStore())
                                    .get("be"))
                    .isEqualTo(3));

            streams = factory.getKafkaStreams();
            eventually(() -> assertThat(streams.allMetadataForStore("counts"))
                    .extracting(host -> host.port())
                    .containsExactly(19679));
            assertThat(streams.allMetadata())
                    .singleElement()
                    .satisfies(host -> assertThat(host.stateStoreNames()).containsExactly("counts"));
            assertThat(streams.localThreadsMetadata().stream()
                            .flatMap(thread -> thread.activeTasks().stream())
                            .map(task -> task.taskId()))
                    .containsExactlyInAnyOrder("0_0", "0_1", "1_0", "1_1", "2_0", "2_1");
        }
        eventually(() -> assertThat(streams.state()).isEqualTo(KafkaStreams.State.NOT_RUNNING));
    }

    private ConfigurableApplicationContext start() {
        return SpringApplication.run(
                Application.class,
                "--spring.kafka.bootstrap-servers=" + Cluster.address(),
                "--spring.kafka.streams.application-id=boot3",
                "--spring.kafka.streams.state-dir=" + state,
                "--spring.kafka.streams.properties.application.server=localhost:19679",
                "--spring.kafka.streams.properties.processing.guarantee=exactly_once");
    }

    /** Spring wraps the failure to find a store in an {@link IllegalStateException}. */
    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(Cluster.PATIENCE)
                .ignoreExceptionsMatching(
                        e -> e instanceof InvalidStateStoreException || e instanceof IllegalStateException)
                .untilAsserted(assertion);
    }
}

package io.millrace.frameworks.spring;

import static io.millrace.frameworks.boot.BootRun.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.frameworks.Cluster;
import io.millrace.frameworks.Engine;
import io.millrace.frameworks.Words;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.state.HostInfo;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.contributor.Status;
import org.springframework.cloud.stream.binder.kafka.streams.InteractiveQueryService;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The Kafka Streams binder of Spring Cloud Stream. */
class BinderTest {
    private static final String BINDER = "--spring.cloud.stream.kafka.streams.binder.";
    private static final String BINDINGS = "--spring.cloud.stream.bindings.";
    /** Only advertised: nothing connects to it. */
    private static final HostInfo HOST = new HostInfo("localhost", 7070);

    @TempDir
    Path state;

    /** Each function is an application of its own, so the binder must find out which has a store. */
    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {
        @Bean
        Function<KStream<String, String>, KStream<String, Long>> plays() {
            return lines -> Words.count(lines, "play-counts");
        }

        @Bean
        Function<KStream<String, String>, KStream<String, Long>> songs() {
            return lines -> Words.count(lines, "song-counts");
        }
    }

    @BeforeEach
    void onlyMillrace() {
        Engine.requireOnlyMillrace(getClass());
    }

    @Test
    void twoFunctionsRunAndEachStoreIsFoundInItsOwnApplication() {
        Cluster.createTopics("plays", "play-totals", "songs", "song-totals");
        Cluster.send("plays", "to be", "be");
        Cluster.send("songs", "let it be");
        try (ConfigurableApplicationContext context = start()) {
            eventually(() -> assertThat(Cluster.counts("play-totals")).isEqualTo(Map.of("to", 1L, "be", 2L)));
            eventually(
                    () -> assertThat(Cluster.counts("song-totals")).isEqualTo(Map.of("let", 1L, "it", 1L, "be", 1L)));

            var queries = context.getBean(InteractiveQueryService.class);
            Map.of("play-counts", 2L, "song-counts", 1L)
                    .forEach((store, count) -> eventually(() -> {
                        assertThat(queries.getQueryableStore(store, QueryableStoreTypes.<String, Long>keyValueStore())
                                        .get("be"))
                                .isEqualTo(count);
                        assertThat(queries.getHostInfo(store, "be", new StringSerializer()))
                                .isEqualTo(HOST);
                        assertThat(queries.getAllHostsInfo(store)).containsExactly(HOST);
                    }));
            var health = context.getBean(HealthEndpoint.class);
            eventually(
                    () -> assertThat(health.healthForPath("binders", "kstream").getStatus())
                            .isEqualTo(Status.UP));
        }
    }

    @Test
    void theHintsForAheadOfTimeBuildsLink() {
        var hints = new RuntimeHints();
        AotServices.factories().load(RuntimeHintsRegistrar.class).stream()
                .filter(registrar -> registrar.getClass().getName().contains(".kafka."))
                .forEach(registrar -> registrar.registerHints(hints, getClass().getClassLoader()));
        assertThat(hints.reflection().typeHints())
                .anyMatch(hint -> hint.getType().getSimpleName().equals("StreamsPartitionAssignor"));
    }

    private ConfigurableApplicationContext start() {
        return SpringApplication.run(
                Application.class,
                "--spring.kafka.bootstrap-servers=" + Cluster.address(),
                "--spring.jmx.enabled=true",
                "--spring.cloud.function.definition=plays;songs",
                BINDINGS + "plays-in-0.destination=plays",
                BINDINGS + "plays-out-0.destination=play-totals",
                BINDINGS + "songs-in-0.destination=songs",
                BINDINGS + "songs-out-0.destination=song-totals",
                BINDER + "functions.plays.application-id=plays",
                BINDER + "functions.songs.application-id=songs",
                BINDER + "configuration.state.dir=" + state,
                BINDER + "configuration.commit.interval.ms=100",
                BINDER + "configuration.application.server=" + HOST.host() + ":" + HOST.port());
    }
}

package io.millrace.frameworks.spring3;

import static io.millrace.frameworks.boot.BootRun.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.frameworks.Cluster;
import io.millrace.frameworks.Words;
import io.millrace.frameworks.boot.BootRun;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.ValueTransformer;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafkaStreams;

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

        assertThat(SpringBootVersion.getVersion()).startsWith("3.5.");
        Cluster.createTopics("boot3-lines", "boot3-copies", "boot3-totals");
        Cluster.send("boot3-lines", "To be", "BE");

        List<String> properties = List.of("application.server=localhost:19679", "processing.guarantee=exactly_once");
        new BootRun(Application.class, "boot3", state, properties).countThroughARestartAndStop(streams -> {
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
        });
    }
}

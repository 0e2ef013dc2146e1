package io.millrace.frameworks.spring;

import io.millrace.frameworks.Cluster;
import io.millrace.frameworks.Words;
import io.millrace.frameworks.boot.BootRun;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafkaStreams;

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

        Cluster.createTopics("boot-lines", "boot-totals");
        Cluster.send("boot-lines", "to be", "be");
        new BootRun(Application.class, "boot", state, List.of("processing.guarantee=exactly_once_v2"))
                .countThroughARestartAndStop(streams -> {});
    }
}

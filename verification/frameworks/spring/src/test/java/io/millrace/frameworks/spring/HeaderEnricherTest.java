package io.millrace.frameworks.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.Test;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.kafka.streams.HeaderEnricherProcessor;

class HeaderEnricherTest {
    @Test
    void anExpressionReadsTheRecordsPlaceFromTheContext() {
        Map<String, Expression> headers = Map.of(
                "place",
                new SpelExpressionParser()
                        .parseExpression(
                                "context.topic() + context.partition() + '/' + context.offset() + '@' + context.timestamp()"));
        var builder = new StreamsBuilder();
        builder.stream("in", Consumed.with(Serdes.String(), Serdes.String()))
                .process(() -> new HeaderEnricherProcessor<String, String>(headers))
                .to("out", Produced.with(Serdes.String(), Serdes.String()));

        try (var driver = new TopologyTestDriver(builder.build())) {
            driver.createInputTopic("in", new StringSerializer(), new StringSerializer())
                    .pipeInput("k", "v", 42);

            var output = driver.createOutputTopic("out", new StringDeserializer(), new StringDeserializer())
                    .readRecord();
            assertThat(output.headers().lastHeader("place").value())
                    .asString(UTF_8)
                    .isEqualTo("in0/0@42");
        }
    }
}

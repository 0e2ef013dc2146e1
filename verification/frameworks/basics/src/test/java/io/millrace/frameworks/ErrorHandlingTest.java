package io.millrace.frameworks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.bakdata.kafka.ErrorCapturingValueMapper;
import com.bakdata.kafka.ErrorHeaderProcessor;
import com.bakdata.kafka.ProcessedValue;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.Test;

/** bakdata's error handling. */
class ErrorHandlingTest {
    @Test
    void aBadRecordBecomesADeadLetterThatSaysWhereItCameFrom() {
        var builder = new StreamsBuilder();
        KStream<String, ProcessedValue<String, Integer>> parsed = builder.stream(
                        "in", Consumed.with(Serdes.String(), Serdes.String()))
                .mapValues(ErrorCapturingValueMapper.<String, Integer>captureErrors(Integer::parseInt));
        parsed.flatMapValues(ProcessedValue::getValues).to("numbers", Produced.with(Serdes.String(), Serdes.Integer()));
        parsed.flatMapValues(ProcessedValue::getErrors)
                .processValues(ErrorHeaderProcessor.withErrorHeaders("no number"))
                .to("errors", Produced.with(Serdes.String(), Serdes.String()));

        try (var driver = new TopologyTestDriver(builder.build())) {
            driver.createInputTopic("in", new StringSerializer(), new StringSerializer())
                    .pipeValueList(List.of("1", "two", "3"));

            assertThat(driver.createOutputTopic("numbers", new StringDeserializer(), new IntegerDeserializer())
                            .readValuesToList())
                    .containsExactly(1, 3);
            var letter = driver.createOutputTopic("errors", new StringDeserializer(), new StringDeserializer())
                    .readRecord();
            assertThat(letter.value()).isEqualTo("two");
            assertThat(Stream.of(
                                    ErrorHeaderProcessor.TOPIC,
                                    ErrorHeaderProcessor.OFFSET,
                                    ErrorHeaderProcessor.EXCEPTION_CLASS_NAME)
                            .map(name ->
                                    new String(letter.headers().lastHeader(name).value(), UTF_8)))
                    .containsExactly("in", "1", NumberFormatException.class.getName());
        }
    }
}

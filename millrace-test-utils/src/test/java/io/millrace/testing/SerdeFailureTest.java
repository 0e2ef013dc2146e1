package io.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.support.Redaction;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SerdeFailureTest {
    /** Without a stack trace, only the task can tell that a serde has thrown it. */
    private static final class ParseException extends RuntimeException {
        private static final long serialVersionUID = 1;

        ParseException() {
            super("near 'secret'", null, false, false);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theMessageOfASerdeIsRedactedEvenWithoutAStackTrace(boolean reading, @TempDir Path directory) {
        Serde<String> broken = Serdes.serdeFrom(
                (topic, text) -> {
                    throw new ParseException();
                },
                (topic, bytes) -> {
                    throw new ParseException();
                });
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream("in", Consumed.with(Rig.TEXT, reading ? broken : Rig.TEXT))
                .to("out", Produced.with(Rig.TEXT, broken));

        try (TopologyTestDriver driver = Rig.driver(builder.build(), directory)) {
            Throwable failure = catchThrowable(() -> Rig.input(driver).pipeInput("k", "v"));

            assertThat(failure).hasStackTraceContaining("secret");
            StringWriter log = new StringWriter();
            Redaction.ON.of(failure).printStackTrace(new PrintWriter(log));
            assertThat(log.toString()).contains("ParseException").doesNotContain("secret");
        }
    }
}

package io.millrace.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.streams.errors.StreamsException;
import org.junit.jupiter.api.Test;

class RedactionTest {
    private static final Deserializer<Integer> PARSER = (topic, bytes) -> Integer.valueOf("secret");

    private final Throwable ofSerde = catchThrowable(() -> PARSER.deserialize("in", new RecordHeaders(), new byte[0]));

    @Test
    void aSerdesMessageIsHiddenWhereverItIsInTheChain() {
        var failure = new StreamsException("Task 0_0 failed.", new RuntimeException(ofSerde));
        failure.addSuppressed(ofSerde);

        assertThat(printed(Redaction.ON.of(failure)))
                .contains(
                        "StreamsException: Task 0_0 failed.",
                        "NumberFormatException",
                        "RedactionTest",
                        Redaction.SETTING)
                .doesNotContain("secret");
    }

    @Test
    void theApplicationsOwnExceptionIsLoggedWhole() {
        var failure = new StreamsException("Task 0_0 failed.", new IllegalStateException("service answered 503"));

        assertThat(Redaction.ON.of(failure)).isSameAs(failure);
    }

    @Test
    void theSettingShowsEverything() {
        assertThat(printed(Redaction.configuredBy(Map.of(Redaction.SETTING, "true"))
                        .of(ofSerde)))
                .contains("secret");
        assertThat(Redaction.configuredBy(Map.of())).isEqualTo(Redaction.ON);
    }

    private static String printed(Throwable failure) {
        var text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
